"""Where buffers are allocated and freed."""
