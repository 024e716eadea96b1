"""Only enough for the exact models to look past the commonest ops. Tensors have no meaning here."""

from ..execution.registry import declare

declare("tensor.cast", "tensor.dim", "tensor.empty", "tensor.extract", "tensor.from_elements", "tensor.insert")
