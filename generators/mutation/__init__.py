"""Edits of whole programs, ours or a user's."""
