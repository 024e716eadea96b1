"""What MLIR should do. Nothing here does I/O or starts a process."""

from . import dialects as dialects  # which declares their ops
