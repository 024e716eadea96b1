"""What the text of a builtin type says."""

import re
from functools import lru_cache
from typing import NamedTuple

from .syntax import scan_list

INDEX_WIDTH = 64
FLOAT_WIDTHS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64}

Extent = int | None
"""A size, stride or offset; None where it is dynamic."""


@lru_cache(maxsize=1024)
def int_width(type: str) -> int:
    """The bits of `index` or a signless integer, and 0 for any other type."""
    if type == "index":
        return INDEX_WIDTH
    return int(type[1:]) if re.fullmatch(r"i\d{1,4}", type) else 0


class MemRefType(NamedTuple):
    shape: tuple[Extent, ...]
    element: str
    strides: tuple[Extent, ...] | None = None
    """None for the identity layout."""
    offset: Extent = 0

    def __str__(self) -> str:
        text = "".join(f"{_extent_text(size)}x" for size in self.shape) + self.element
        if self.strides is not None:
            offset = "" if self.offset == 0 else f", offset: {_extent_text(self.offset)}"
            text += f", strided<[{', '.join(map(_extent_text, self.strides))}]{offset}>"
        return f"memref<{text}>"

    def layout(self) -> tuple[Extent, ...]:
        """The strides, also of the identity layout."""
        if self.strides is not None:
            return self.strides
        strides: list[Extent] = []
        running: Extent = 1
        for size in reversed(self.shape):
            strides.append(running)
            running = None if running is None or size is None else running * size
        return tuple(reversed(strides))


def is_memref(type: str) -> bool:
    return type.startswith("memref<")


@lru_cache(maxsize=4096)
def memref_type(type: str) -> MemRefType | None:
    """None unless this is a ranked memref with a strided layout. A memory space is ignored."""
    if not is_memref(type) or type.startswith("memref<*"):
        return None
    first, *rest = scan_list(type, len("memref"))[0]
    shape = re.match(r"(?:(?:\d+|\?)x)*", first)
    assert shape
    sizes = tuple(_extent(size) for size in shape[0].split("x")[:-1])
    element = first[shape.end() :]
    if rest and rest[0].startswith("affine_map"):
        return None
    layout = re.fullmatch(r"strided<\[(.*)\](?:, offset: (.*))?>", rest[0]) if rest else None
    if not layout:
        return MemRefType(sizes, element)
    strides = tuple(_extent(stride) for stride in layout[1].split(", ") if stride)
    return MemRefType(sizes, element, strides, _extent(layout[2] or "0"))


def _extent(text: str) -> Extent:
    return None if text == "?" else int(text)


def _extent_text(extent: Extent) -> str:
    return "?" if extent is None else str(extent)
