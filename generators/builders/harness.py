"""An entry point that lets a JIT run a function on given arguments."""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ...oracle.dialects.func import function_op
from ...oracle.execution.heap import row_major
from ...oracle.execution.literals import literal_text
from ...oracle.execution.runs import Alias
from ...oracle.execution.values import POISON, Shaped, points
from ...oracle.ir import Block, Module, Op, Region, Value, attributes
from ...oracle.ir.syntax import scan_function_type
from ...oracle.ir.types import (
    MemRefType,
    element_of,
    float_width,
    int_width,
    is_scalar,
    memref_type,
    shaped_type,
    vector_type,
)

ENTRY = "mlirfuzz_entry"
END = -1
"""The tag that follows the values of one call."""
_WRITE = "mlirfuzz_write"


class Unavailable(Exception):
    """This program cannot be run natively here."""


class Written(NamedTuple):
    type: str
    is_printed: bool


class Harness:
    """An entry point that calls the function, and writes each scalar to standard output.

    A record is two words of eight bytes: a position in `tags`, and the scalar's bits. A wider one takes several.
    """

    def __init__(self, function: Op, shared: Mapping[str, Op] | None = None) -> None:
        """The `shared` globals, by `@name`, are written out too."""
        self.shared = shared or {}
        self.callee = {"callee": "@" + function["sym_name"]}
        self.inputs, self.results, _ = scan_function_type(function["function_type"])
        self.block = Block()
        self.tags: list[Written] = []

    def emit(self, name: str, operands: Sequence[Value], type: str, props: dict[str, str] | None = None) -> Value:
        return self.block.append(Op(name, operands, (type,), props or {})).result

    def constant(self, value: Any, type: str) -> Value:
        if not is_scalar(element_of(type)):
            raise Unavailable(f"an argument has the type {type}")
        return self.emit("arith.constant", (), type, {"value": literal_text(value, type)})

    def cells(self, buffer: Value, sizes: Sequence[int]) -> list[list[Value]]:
        """The operands that address each element."""
        indices = itertools.product(*map(range, sizes))
        return [[buffer, *(self.constant(index, "index") for index in point)] for point in indices]

    def buffer(self, contents: Shaped, type: MemRefType) -> Value:
        """With the layout of its type, as far as that is static."""
        strides = [stride for stride in type.strides or () if stride is not None and stride > 0]
        is_strided = bool(strides) and len(strides) == len(type.shape) and type.offset is not None
        span = (type.offset or 0) + sum(map(math.prod, zip(strides, contents.sizes, strict=False)))
        static = str(MemRefType((span,) if is_strided else contents.sizes, type.element))
        buffer = self.emit("memref.alloca", (), static, {"alignment": "64 : i64", **attributes.segment_sizes((), ())})
        if is_strided:
            buffer = self.reshaped(buffer, type._replace(shape=contents.sizes))
        for value, address in zip(contents.elements, self.cells(buffer, contents.sizes), strict=True):
            if value is not POISON:
                self.block.append(Op("memref.store", (self.constant(value, type.element), *address)))
        return buffer

    def reshaped(self, buffer: Value, type: MemRefType) -> Value:
        props, sizes = attributes.segment_sizes([buffer], (), (), ()), tuple(size or 0 for size in type.shape)
        for name, items in (
            ("offsets", (type.offset,)),
            ("sizes", sizes),
            ("strides", type.strides or row_major(sizes)),
        ):
            props[f"static_{name}"] = attributes.array_text((item or 0 for item in items), "i64")
        return self.emit("memref.reinterpret_cast", (buffer,), str(type), props)

    def call(self, args: Sequence[Any], reading: Sequence[int | str], visible: Collection[int]) -> None:
        """The `reading` finds the results, as in a `Convention`. The `visible` arguments are written after them."""
        types = [memref_type(type) for type in self.inputs]
        buffers = {
            i: self.buffer(arg, type)
            for i, (arg, type) in enumerate(zip(args, types, strict=True))
            if type and isinstance(arg, Shaped)
        }
        operands: list[Value] = []
        cells: list[tuple[list[Value], str]] = []
        for i, (arg, type, text) in enumerate(zip(args, types, self.inputs, strict=True)):
            if not type:
                operands.append(self.constant(arg, text))
                continue
            if not isinstance(arg, Alias):
                sizes, buffer = arg.sizes, buffers[i]
            elif text == self.inputs[arg.position]:
                sizes, buffer = args[arg.position].sizes, buffers[arg.position]
            else:
                sizes = arg.sizes_in(type, args[arg.position].sizes)
                buffer = self.reshaped(buffers[arg.position], MemRefType(sizes, type.element))
            cells += [(address, type.element) for address in self.cells(buffer, sizes)] if i in visible else []
            operands.append(self.emit("memref.cast", (buffer,), text))
        results = self.block.append(Op("func.call", operands, self.results, self.callee)).results
        for each in reading:
            self.write_all(results[each] if isinstance(each, int) else operands[int(each.removeprefix("arg"))])
        for name, op in self.shared.items():
            type = memref_type(op["type"])
            assert type
            buffer = self.emit("memref.get_global", (), op["type"], {"name": name})
            cells += [(address, type.element) for address in self.cells(buffer, [size or 0 for size in type.shape])]
        for address, element in cells:
            self.write(self.emit("memref.load", address, element))
        self.record(END, self.constant(0, "i64"))

    def write_all(self, whole: Value, *place: Value) -> None:
        """Of a memref, whose sizes may be known only now, the elements whose subscripts start so."""
        if not (type := memref_type(whole.type)):
            self.write(whole)
        elif len(place) == len(type.shape):
            self.write(self.emit("memref.load", (whole, *place), type.element))
        else:
            size = self.emit("memref.dim", (whole, self.constant(len(place), "index")), "index")
            bounds = self.constant(0, "index"), size, self.constant(1, "index")
            outer, body = self.block, Block(["index"])
            self.block = body
            self.write_all(whole, *place, *body.args)
            body.append(Op("scf.yield"))
            self.block = outer
            outer.append(Op("scf.for", bounds, regions=[Region(body)]))

    def scalars(self, value: Value) -> list[Value]:
        if not (type := shaped_type(value.type)):
            return [value]
        if not vector_type(value.type):
            raise Unavailable(f"a result has the type {value.type}")
        if not type.shape:
            return self.scalars(self.emit("vector.broadcast", (value,), str(type._replace(shape=(1,)))))
        positions = ({"static_position": attributes.array_text(point, "i64")} for point in points(type.sizes()))
        return [self.emit("vector.extract", (value,), type.element, position) for position in positions]

    def write(self, whole: Value, *, is_printed: bool = False) -> None:
        self.tags.append(Written(element_of(whole.type), is_printed))
        for value in self.scalars(whole):
            if float_width(value.type):
                value = self.emit("arith.bitcast", (value,), f"i{float_width(value.type)}")
            if not (width := int_width(value.type)):
                raise Unavailable(f"a result has the type {value.type}")
            name = "arith.index_cast" if value.type == "index" else "arith.extsi" if width < 64 else "arith.trunci"
            for shift in range(0, width, 64):
                word = (
                    self.emit("arith.shrui", (value, self.constant(shift, value.type)), value.type) if shift else value
                )
                self.record(len(self.tags) - 1, word if word.type == "i64" else self.emit(name, (word,), "i64"))

    def record(self, tag: int, word: Value) -> None:
        self.block.append(Op("func.call", (self.constant(tag, "i64"), word), (), {"callee": f"@{_WRITE}"}))

    def redirect_prints(self, module: Module) -> None:
        """What they print becomes records too."""
        entry = self.block
        for op in module.op.walk():
            if op.name == "vector.print" and op.block:
                self.block = Block()
                for value in op.operands:
                    self.write(value, is_printed=True)
                op.block.insert(op.block.ops.index(op), *self.block.ops)
                op.erase()
        self.block = entry

    def finish(self) -> list[Op]:
        entry = self.block
        entry.append(Op("func.return"))
        writer = self.block = Block(["i64", "i64"])
        slot = self.emit("memref.alloca", (), "memref<2xi64>", attributes.segment_sizes((), ()))
        for word, address in zip(writer.args, self.cells(slot, [2]), strict=True):
            writer.append(Op("memref.store", (word, *address)))
        pointer = self.emit("memref.extract_aligned_pointer_as_index", (slot,), "index")
        self.emit(
            "func.call", (self.constant(1, "i32"), pointer, self.constant(16, "i64")), "i64", {"callee": "@write"}
        )
        writer.append(Op("func.return"))
        return [
            function_op("write", ["i32", "index", "i64"], ["i64"], Region(), public=False),
            function_op(_WRITE, ["i64", "i64"], [], Region(writer), public=False),
            function_op(ENTRY, [], [], Region(entry), public=True),
        ]


def insulate(module: Module) -> None:
    """Pass each operand of a vector op through a call. The lowering then runs none of the folders under test."""
    helpers: dict[str, Op] = {}
    for op in module.op.walk():
        if not op.name.startswith("vector.") or op.name == "vector.yield":
            continue
        place = op.parent if op.parent and op.parent.name == "vector.mask" else op
        for position, value in enumerate(op.operands):
            if place.block and (is_scalar(value.type) or vector_type(value.type)):
                if value.type not in helpers:
                    body = Block([value.type])
                    body.append(Op("func.return", body.args))
                    name = f"mlirfuzz_same{len(module.body.ops) + len(helpers)}"
                    helpers[value.type] = function_op(name, [value.type], [value.type], Region(body), public=False)
                call = Op("func.call", (value,), (value.type,), {"callee": "@" + helpers[value.type]["sym_name"]})
                place.block.insert(place.block.ops.index(place), call)
                op.set_operand(position, call.result)
    module.body.insert(0, *helpers.values())
