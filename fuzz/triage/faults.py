"""Tells a fault of ours from an error that is the user's."""

from ...oracle.execution.reasons import Reason
from ..errors import UserError
from ..wording.reasons import Obstacle


def reason_for(error: Exception) -> Reason:
    """An error that is the user's to fix is raised again, since it holds for the whole run."""
    if isinstance(error, UserError):
        raise error
    return Obstacle.OUR_FAULT.about(type(error).__name__)
