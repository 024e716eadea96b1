"""Tells a fault of ours from an error that is the user's."""

from ..errors import UserError


def reason_for(error: Exception) -> str:
    """An error that is the user's to fix is raised again, since it holds for the whole run."""
    if isinstance(error, UserError):
        raise error
    return f"a fault in mlirfuzz itself: {type(error).__name__}"
