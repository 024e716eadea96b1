"""Why the oracle cannot tell."""

from enum import Enum, auto
from typing import NamedTuple


class Why(Enum):
    # What we lack. The subject names it.
    UNKNOWN_OP = auto()
    UNKNOWN_TYPE = auto()
    UNKNOWN_ATTRIBUTE = auto()
    # An op's entry or a model describes these itself, in the subject.
    UNSUPPORTED = auto()
    OPEN = auto()
    GAP_IN_THE_DOCS = auto()
    TOO_LARGE = auto()
    # Runs of the input that prove nothing.
    UNDEFINED_INPUT = auto()
    OVERSIZED_SHIFT = auto()
    WRITE_TO_A_CLONE = auto()
    WRITE_TO_A_TENSOR = auto()
    OUT_OF_FUEL = auto()
    NO_INPUT = auto()
    # Outputs that cannot be held against the input.
    NO_FUNCTION = auto()
    LOOSE_CODE_CHANGED = auto()
    SIGNATURE_CHANGED = auto()
    GLOBAL_CHANGED = auto()
    MAY_BE_DEAD = auto()
    LIBRARY_CALL = auto()
    MOVED_ABOVE_ASSERTION = auto()
    RESULT_COPIED = auto()
    SPECULATED_ACCESS = auto()
    FOREIGN_SPACE = auto()
    SPECULATED_LOOP = auto()
    MUCH_SLOWER = auto()


class Reason(NamedTuple):
    why: Enum
    """A `Why`, or a cause that lies outside the oracle."""
    subject: str = ""
