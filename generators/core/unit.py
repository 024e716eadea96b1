"""What the functions of one program share."""

from ...oracle.ir import Op, Value
from ...oracle.ir.types import MemRefType
from .choices import Choices
from .kind import Kind, Tuning

_UNTUNED = Tuning()


class Unit:
    def __init__(
        self, choices: Choices, enabled: set[str], menu: list[str], rivals: dict[str, int], release: int
    ) -> None:
        self.choices = choices
        self.enabled = enabled
        """The builders and options that are switched on."""
        self.menu = menu
        """Those builders that have a frozen place, each as often as its weight."""
        self.rivals = rivals
        """The other builders, with their weights."""
        self.release = release
        self.newest = release or 1000
        """The newest release that has to read the program, where `release` is the oldest."""
        self.missing = frozenset[str]()
        """The dialects that a target lacks."""
        self.meant: dict[Value, int | tuple[int, ...]] = {}
        """The value or the sizes that an argument must have."""
        self.budget = 0
        self.kinds: list[Kind] = []
        self.tuning = _UNTUNED
        self.symbols: list[Op] = []
        self.callees: list[Op] = []
        self.used: set[str] = set()
        self.names = 0
        # Their kinds choose these, and builders read them.
        self.int_types: list[str] = []
        self.float_type = ""
        self.buffer_type: MemRefType | None = None

    def add_kind(self, kind: Kind) -> None:
        self.kinds.append(kind)
        self.tuning = kind.tuning or self.tuning

    def kind_of(self, type: str) -> Kind:
        """The first kind, scalars, has whatever no other owns."""
        if len(self.kinds) > 1:  # most programs have no other, and nearly every operand asks
            for kind in reversed(self.kinds):
                if kind.owns(type):
                    return kind
        return self.kinds[0]

    def fresh_number(self) -> int:
        self.names += 1
        return self.names

    def fresh_name(self, stem: str) -> str:
        return f"{stem}{self.fresh_number()}"
