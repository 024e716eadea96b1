"""Random programs that are valid by construction and terminate."""
