"""The catalogue's rows for tensors, linalg and bufferization."""

from ...oracle.execution.differences import Promises
from .entry import Entry

TENSOR_PASSES = [
    Entry("one-shot-bufferize", (), ["vectors"], mixes=False, promises=Promises(may_leak=True)),
    Entry("drop-equivalent-buffer-results", (), ["buffers"], mixes=False, promises=Promises(drops_results=True)),
]
