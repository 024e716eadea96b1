"""Known bugs, as .mlir files."""
