"""Pipelines, and what we know of each pass."""
