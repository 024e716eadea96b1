"""The float types of eight bits or fewer, as `ml_dtypes` defines them."""

import importlib
from functools import cache
from typing import Any

from ..ir.types import FLOAT_WIDTHS


@cache
def _dtype(type: str) -> Any:
    """`f8E4M3FN` is its `float8_e4m3fn`. It is imported only now, since that takes longer than a whole `check`."""
    return getattr(importlib.import_module("ml_dtypes"), f"float{type[1]}_{type[2:].lower()}")


def limits(type: str) -> tuple[int, float, float]:
    """The bits of precision, the least normal value and the largest."""
    info = importlib.import_module("ml_dtypes").finfo(_dtype(type))
    return int(info.nmant) + 1, float(info.smallest_normal), float(info.max)


@cache
def values_of(type: str) -> list[float]:
    """By their bits."""
    patterns = importlib.import_module("numpy").arange(1 << FLOAT_WIDTHS[type], dtype="uint8")
    return [float(each) for each in patterns.view(_dtype(type))]


def coerced(value: float, type: str) -> float:
    """For a value that is rounded already: `ml_dtypes` would round a double twice."""
    return float(_dtype(type)(value))


def bits_of(value: float, type: str) -> int:
    return int(_dtype(type)(value).view("uint8"))
