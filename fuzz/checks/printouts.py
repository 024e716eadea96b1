"""Whether two native runs print the same, apart from what a correct pass may change."""

import math
import re

_PLACEMENT = re.compile(r"base@ = \S+ |offset = -?\d+ |strides = \[[^\]]*\] ")
"""`printMemref` also says where and how its buffer lies."""
_NUMBER = re.compile(r"(?<![\w.])(-?(?:\d+(?:\.\d+)?(?:e[-+]?\d+)?|nan|inf))(?![\w.])")
_ROUNDING, _COARSE_ROUNDING = 1e-3, 3e-2


def tidied(printed: str) -> str:
    return "\n".join(line.rstrip() for line in _PLACEMENT.sub("", printed).strip().splitlines())


def read_alike(one: str, other: str, *, has_short_floats: bool) -> bool:
    """A pass may reorder or fuse float ops, so a number with a fraction need only be near, as the largest goes."""
    ours, theirs = (_NUMBER.split(" ".join(each.split())) for each in (one, other))
    if len(ours) != len(theirs) or ours[::2] != theirs[::2]:
        return False
    slack = _COARSE_ROUNDING if has_short_floats else _ROUNDING
    fractions = [abs(float(each)) for each in (*ours[1::2], *theirs[1::2]) if "." in each]
    floor = slack / 100 * max(filter(math.isfinite, fractions), default=0)

    def is_near(a: str, b: str) -> bool:
        if "nan" in a or "nan" in b:
            return "nan" in a and "nan" in b
        if not re.search("[.e]", a + b) and "inf" not in a + b:
            return int(a) == int(b)
        return math.isclose(float(a), float(b), rel_tol=slack, abs_tol=floor)

    return all(map(is_near, ours[1::2], theirs[1::2]))
