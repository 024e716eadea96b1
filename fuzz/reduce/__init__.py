"""Shrinks a failing program. Passes propose edits and know nothing of targets; one test judges them."""

from .driver import Reducer
from .failure import reduce_finding
from .subject import Subject
from .text import count_ops

__all__ = ["Reducer", "Subject", "count_ops", "reduce_finding"]
