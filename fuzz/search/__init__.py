"""Which programs to try next, and on which pass."""
