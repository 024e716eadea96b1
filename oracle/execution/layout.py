"""Where the llvm dialect puts the bytes of a value. It is little-endian, with pointers of 64 bits."""

import itertools
import re
from functools import lru_cache
from typing import NamedTuple

from ..ir import Module
from ..ir.llvm_types import array_type, is_pointer, struct_type
from ..ir.types import float_width, int_width, vector_type
from .stops import unknown_type

POINTER_WIDTH = 64


class Layout(NamedTuple):
    integers: tuple[tuple[int, int], ...] = ((8, 1), (16, 2), (32, 4), (64, 4))
    """Widths and their alignments, in order. These are LLVM's where a module names no others."""
    vscale: int = 1


_ALIEN = re.compile(
    r'"big"|"E[-"]|[-"]p0?:(?!64:)|!llvm\.ptr(?: =|,) dense<\[?(?!64\b)\d|index(?: =|,) (?!64\b)\d'
    r"|[-\"]f64:32|f64(?: =|,) dense<\[?32"
)
_INTEGER = re.compile(r"\bi(\d+)(?::|(?: =|,) dense<\[?)(\d+)")


def layout_of(module: Module) -> Layout | None:
    """None if it is one that we do not follow."""
    modules = [module.op, *(op for op in module.body.ops if op.name == module.op.name)]
    text = " ".join(op.attrs.get(name, "") for op in modules for name in ("dlti.dl_spec", "llvm.data_layout"))
    if _ALIEN.search(text):
        return None
    named = {int(width): max(1, int(bits) // 8) for width, bits in _INTEGER.findall(text)}
    return Layout(tuple(sorted((dict(Layout().integers) | named).items())))


def rounded_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


@lru_cache(maxsize=4096)
def bits_in(layout: Layout, type: str) -> int:
    """Of a scalar, a pointer, or a vector, whose lanes lie bit by bit."""
    if vector := vector_type(type):
        return vector.sizes(layout.vscale)[0] * bits_in(layout, vector.element)
    if not (width := int_width(type) or float_width(type) or POINTER_WIDTH * is_pointer(type)):
        raise unknown_type(type)
    return width


@lru_cache(maxsize=4096)
def stored_size(layout: Layout, type: str) -> int:
    """The bytes that a load or a store touches."""
    if array := array_type(type):
        return array.length * size_of(layout, array.element)
    if struct_type(type):
        return rounded_up(offsets_in(layout, type)[-1], alignment_of(layout, type))
    return (bits_in(layout, type) + 7) // 8


@lru_cache(maxsize=4096)
def size_of(layout: Layout, type: str) -> int:
    """From one element of an array to the next."""
    return rounded_up(stored_size(layout, type), alignment_of(layout, type))


@lru_cache(maxsize=4096)
def alignment_of(layout: Layout, type: str) -> int:
    if array := array_type(type):
        return alignment_of(layout, array.element)
    if struct := struct_type(type):
        return 1 if struct.is_packed else max((alignment_of(layout, each) for each in struct.members), default=1)
    if width := int_width(type):
        return next((each for bits, each in layout.integers if bits >= width), layout.integers[-1][1])
    return 1 << (stored_size(layout._replace(vscale=1), type) - 1).bit_length()


@lru_cache(maxsize=1024)
def offsets_in(layout: Layout, type: str) -> tuple[int, ...]:
    """Of the members of a struct, and then where the last one ends."""
    struct = struct_type(type)
    assert struct
    if struct.is_packed:
        return (0, *itertools.accumulate(size_of(layout, each) for each in struct.members))
    offsets, end = list[int](), 0
    for member in struct.members:
        offsets.append(rounded_up(end, alignment_of(layout, member)))
        end = offsets[-1] + size_of(layout, member)
    return (*offsets, end)


def offset_of(layout: Layout, type: str, position: int) -> int:
    """Of a member of a struct or an array."""
    array = array_type(type)
    return position * size_of(layout, array.element) if array else offsets_in(layout, type)[position]
