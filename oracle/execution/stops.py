"""What an op's meaning raises: the ways in which a run ends early, and results that are no plain value."""

from ..ir import Op
from ..ir.types import family_of
from .reasons import Reason, Why

DATA_RACE = "data race"


class Stop(Exception):
    """The run cannot go on. The machine fills in the op."""

    op: Op | None = None


class Aborted(Stop):
    """An assertion failed, which is defined and observable."""


class Undefined(Stop):
    """Undefined behaviour."""


class UndefinedByPoison(Undefined):
    pass


class PoisonPlace(Undefined):
    """A size or a place in a tensor is poison."""


class OutOfBounds(Undefined):
    pass


class Misfit(OutOfBounds):
    """Two `sizes` that have to be equal are not. If the first `is_bound`, it is only to be no less than the second.

    `causes` are the numbers that the second is made from.
    """

    def __init__(
        self, problem: str, one: int, other: int, causes: tuple[int, ...] = (), *, is_bound: bool = False
    ) -> None:
        super().__init__(problem)
        self.sizes, self.causes, self.is_bound = (one, other), causes, is_bound


class MisfitChoice(Misfit):
    """One scalar chooses between values of two shapes. MLIR's docs both forbid that and say what it gives."""


class _Explained(Exception):
    why = Why.UNSUPPORTED

    def __init__(self, reason: object = "") -> None:
        """From a `Reason`, or from a few words on this class's kind of reason."""
        super().__init__(reason)
        self.reason = reason if isinstance(reason, Reason) else Reason(self.why, str(reason))


class Inconclusive(_Explained, Stop):
    """We do not know what happens here, or MLIR's documentation does not say."""


class Meaningless(Inconclusive):
    """The verifier should have rejected the op."""


class Limit(Inconclusive):
    """The run is too large for us to follow."""

    why = Why.TOO_LARGE


class OutOfFuel(Limit):
    why = Why.OUT_OF_FUEL


class OpenResult(_Explained):
    """The op may give any of several results. The run goes on with an `Open` for each."""

    why = Why.OPEN


class OpenEachTime(OpenResult):
    """The same, where operands that we take for equal may still give two results."""


class OpenOrUndefined(OpenResult):
    """The same, where the op's lowering may also trap."""


class Approximated(Exception):
    """Its arguments are the op's results, some of which are `Inexact`."""


class PoisonOrUndefined(_Explained):
    """The op is undefined for some operands, and poison might be one of those. MLIR's docs do not say.

    So a pass may refine the poison into such an operand, and it may also speculate the op. The run goes on with
    poison, but proves nothing about an input and is no fault of an output.
    """

    why = Why.GAP_IN_THE_DOCS


class OversizedShift(Exception):
    """The result is poison, but maintainers do not accept an input that relies on that."""


def unknown_op(name: str) -> Inconclusive:
    return Inconclusive(Reason(Why.UNKNOWN_OP, name))


def unknown_type(type: str) -> Inconclusive:
    return Inconclusive(Reason(Why.UNKNOWN_TYPE, family_of(type)))
