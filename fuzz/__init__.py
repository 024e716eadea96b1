"""All that touches a real MLIR, a process or a disk."""
