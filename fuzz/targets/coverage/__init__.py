"""Coverage from inside a released MLIR. It is measured in runs of its own, which give no verdict."""
