"""Types, parsed once. A value's `type` stays the text that MLIR prints, and `parse_type` says what that is."""

import re
from functools import lru_cache
from typing import NamedTuple

from .affine import affine_map, divides, evaluate, is_map
from .syntax import scan_list

INDEX_WIDTH = 64
FLOAT_WIDTHS = {
    **{"f16": 16, "bf16": 16, "f32": 32, "f64": 64, "f4E2M1FN": 4, "f6E2M3FN": 6, "f6E3M2FN": 6},
    **dict.fromkeys(("f8E5M2", "f8E4M3", "f8E3M4", "f8E4M3FN", "f8E8M0FNU"), 8),
    **dict.fromkeys(("f8E5M2FNUZ", "f8E4M3FNUZ", "f8E4M3B11FNUZ"), 8),
}
Extent = int | None
"""A size, stride or offset; None where it is dynamic."""


class IntegerType(NamedTuple):
    """`index`, or a signless integer."""

    width: int
    is_index: bool = False


class FloatType(NamedTuple):
    name: str
    width: int


class ShapedType(NamedTuple):
    """A vector, or a ranked tensor without an encoding."""

    name: str
    """`vector` or `tensor`."""
    shape: tuple[Extent, ...]
    element: str
    scalable: frozenset[int] = frozenset()
    """The axes whose size is to be multiplied by `vscale`."""

    def __str__(self) -> str:
        sizes = [f"[{size}]" if axis in self.scalable else _extent_text(size) for axis, size in enumerate(self.shape)]
        return f"{self.name}<{'x'.join([*sizes, self.element])}>"

    def sizes(self, vscale: int = 1) -> tuple[int, ...]:
        """With 0 for a dynamic one."""
        return tuple((size or 0) * (vscale if axis in self.scalable else 1) for axis, size in enumerate(self.shape))


class MemRefType(NamedTuple):
    """Ranked. A memory space is ignored."""

    shape: tuple[Extent, ...]
    element: str
    strides: tuple[Extent, ...] | None = None
    """None for the identity layout, and for a `map` that has no strides."""
    offset: Extent = 0
    map: str = ""
    """The layout, if it is written as an affine map."""

    @property
    def is_plain(self) -> bool:
        """It has the identity layout."""
        return self.strides is None and not self.map

    def __str__(self) -> str:
        text = _shape_text(self.shape) + self.element
        if self.map:
            text += f", {self.map}"
        elif self.strides is not None:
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


class OtherType(NamedTuple):
    """Any other, such as an unranked tensor or a dialect's own."""

    name: str
    """What stands before its parameters; `function` for a function type."""
    is_unranked: bool = False


Type = IntegerType | FloatType | ShapedType | MemRefType | OtherType
_SHAPE = re.compile(r"(?:(?:\d+|\?|\[\d+\])x)*")
_STRIDED = re.compile(r"strided<\[(.*)\](?:, offset: (.*))?>")


@lru_cache(maxsize=8192)
def parse_type(text: str) -> Type:
    if text == "index":
        return IntegerType(INDEX_WIDTH, True)
    if re.fullmatch(r"i[1-9]\d{0,3}", text):
        return IntegerType(int(text[1:]))
    if text in FLOAT_WIDTHS:
        return FloatType(text, FLOAT_WIDTHS[text])
    if pointers := re.fullmatch(r"!llvm\.vec<(\? x )?(\d+) x +(ptr.*)>", text):  # up to 20
        return ShapedType("vector", (int(pointers[2]),), f"!llvm.{pointers[3]}", frozenset([0] if pointers[1] else []))
    name, bracket, _ = text.partition("<")
    if not bracket or name not in ("vector", "tensor", "memref"):
        return OtherType("function" if text.startswith("(") else name)
    first, *rest = scan_list(text, len(name))[0]
    dimensions = _SHAPE.match(first)
    assert dimensions
    sizes, element = dimensions[0].split("x")[:-1], first[dimensions.end() :]
    shape = tuple(_extent(size.strip("[]")) for size in sizes)
    if element.startswith("*"):
        return OtherType(name, is_unranked=True)
    if name != "memref":
        scalable = frozenset(axis for axis, size in enumerate(sizes) if size.startswith("["))
        return OtherType(name) if rest else ShapedType(name, shape, element, scalable)
    if rest and is_map(rest[0]):
        return _with_map(shape, element, rest[0])
    if layout := rest and _STRIDED.fullmatch(rest[0]):
        strides = tuple(_extent(stride) for stride in layout[1].split(", ") if stride)
        return MemRefType(shape, element, strides, _extent(layout[2] or "0"))
    return MemRefType(shape, element)


def _with_map(shape: tuple[Extent, ...], element: str, text: str) -> MemRefType:
    """A map has strides if it is a sum of multiples of its dimensions. Whatever a symbol takes part in is dynamic."""
    layout = affine_map(text)
    if len(layout.results) != 1 or divides(layout.results[0]):
        return MemRefType(shape, element, map=text)

    def measured(symbol: int) -> list[int]:
        symbols = [symbol ** (i + 1) for i in range(layout.inputs - len(shape))]
        points = [[int(axis == moved) for axis in range(len(shape))] for moved in range(-1, len(shape))]
        offset, *others = (evaluate(layout.results[0], point + symbols) for point in points)
        return [offset, *(other - offset for other in others)]

    offset, *strides = (a if a == b else None for a, b in zip(measured(1009), measured(7919), strict=True))
    return MemRefType(shape, element, tuple(strides), offset, text)


# Each of these answers one question about a type's text. They are cached too, since every op asks them.


@lru_cache(maxsize=4096)
def int_width(type: str) -> int:
    """The bits of `index` or a signless integer, and 0 for any other type."""
    return parsed.width if isinstance(parsed := parse_type(type), IntegerType) else 0


@lru_cache(maxsize=4096)
def float_width(type: str) -> int:
    """0 for any other type."""
    return parsed.width if isinstance(parsed := parse_type(type), FloatType) else 0


@lru_cache(maxsize=4096)
def is_scalar(type: str) -> bool:
    return bool(int_width(type) or float_width(type))


@lru_cache(maxsize=4096)
def shaped_type(type: str) -> ShapedType | None:
    return parsed if isinstance(parsed := parse_type(type), ShapedType) else None


@lru_cache(maxsize=4096)
def memref_type(type: str) -> MemRefType | None:
    return parsed if isinstance(parsed := parse_type(type), MemRefType) else None


@lru_cache(maxsize=4096)
def is_memref(type: str) -> bool:
    """Of any rank and layout."""
    return family_of(type) == "memref"


def is_in_foreign_space(type: str) -> bool:
    """It is a memref whose memory space is some dialect's attribute."""
    return is_memref(type) and scan_list(type, len("memref"))[0][-1].startswith("#")


def family_of(type: str) -> str:
    """Its name without its parameters."""
    parsed = parse_type(type)
    return "memref" if isinstance(parsed, MemRefType) else type if isinstance(parsed, IntegerType) else parsed.name


def element_of(type: str) -> str:
    """Of a vector or a tensor. Any other type is its own."""
    return shaped.element if (shaped := shaped_type(type)) else type


@lru_cache(maxsize=4096)
def vector_type(type: str) -> ShapedType | None:
    return shaped if (shaped := shaped_type(type)) and shaped.name == "vector" else None


@lru_cache(maxsize=4096)
def shape_of(type: str) -> tuple[int, ...]:
    """Of a vector, a tensor or a memref, with 0 for a dynamic size. Any other type has no dimensions."""
    parsed = shaped_type(type) or memref_type(type)
    return tuple(size or 0 for size in parsed.shape) if parsed else ()


def rank_of(type: str) -> int | None:
    """Of a tensor with an encoding too, of which we know nothing else. None if it is unranked."""
    dimensions = _SHAPE.match(inside := type.partition("<")[2])
    return dimensions[0].count("x") if dimensions and not inside.startswith("*") else None


def with_element(type: str, old: str, new: str) -> str:
    """The type with one scalar type in place of another, be that the type itself or that of its elements."""
    parsed = parse_type(type)
    if isinstance(parsed, ShapedType | MemRefType):
        return str(parsed._replace(element=new)) if parsed.element == old else type
    return new if type == old else type


def _extent(text: str) -> Extent:
    return None if text == "?" else int(text)


def _extent_text(extent: Extent) -> str:
    return "?" if extent is None else str(extent)


def _shape_text(shape: tuple[Extent, ...]) -> str:
    return "".join(f"{_extent_text(size)}x" for size in shape)
