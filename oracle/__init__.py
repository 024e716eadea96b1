"""What MLIR should do. Nothing here does I/O or starts a process."""
