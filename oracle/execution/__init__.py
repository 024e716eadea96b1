"""Runs programs and compares their runs. It knows no op by name: it asks the op's entry in the registry."""
