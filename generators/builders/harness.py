"""An entry point that lets a JIT run a function on given arguments."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from ...oracle.dialects.func import function_op
from ...oracle.execution.heap import row_major
from ...oracle.execution.literals import scalar_text
from ...oracle.execution.runs import Alias
from ...oracle.execution.values import Shaped
from ...oracle.ir import Block, Op, Region, Value, attributes
from ...oracle.ir.syntax import scan_function_type
from ...oracle.ir.types import MemRefType, float_width, int_width, is_scalar, memref_type

ENTRY = "mlirfuzz_entry"


class Unavailable(Exception):
    """This program cannot be run natively here."""


class Harness:
    """An entry point that calls the function, and writes each value to standard output as eight bytes."""

    def __init__(self, function: Op, shared: Mapping[str, Op] | None = None) -> None:
        """The `shared` globals, by `@name`, are written out too."""
        self.shared = shared or {}
        self.callee = {"callee": "@" + function["sym_name"]}
        self.inputs, self.results, _ = scan_function_type(function["function_type"])
        self.block = Block()
        self.types: list[str] = []
        self.slot = self.emit("memref.alloca", (), "memref<i64>", attributes.segment_sizes((), ()))

    def emit(self, name: str, operands: Sequence[Value], type: str, props: dict[str, str] | None = None) -> Value:
        return self.block.append(Op(name, operands, (type,), props or {})).result

    def constant(self, value: Any, type: str) -> Value:
        if not is_scalar(type):
            raise Unavailable(f"an argument has the type {type}")
        return self.emit("arith.constant", (), type, {"value": scalar_text(value, type)})

    def cells(self, buffer: Value, sizes: Sequence[int]) -> list[list[Value]]:
        """The operands that address each element."""
        points = itertools.product(*map(range, sizes))
        return [[buffer, *(self.constant(index, "index") for index in point)] for point in points]

    def buffer(self, contents: Shaped, element: str) -> Value:
        static = str(MemRefType(contents.sizes, element))
        buffer = self.emit("memref.alloca", (), static, attributes.segment_sizes((), ()))
        for value, address in zip(contents.elements, self.cells(buffer, contents.sizes), strict=True):
            self.block.append(Op("memref.store", (self.constant(value, element), *address)))
        return buffer

    def reshaped(self, buffer: Value, sizes: tuple[int, ...], element: str) -> Value:
        props = attributes.segment_sizes([buffer], (), (), ())
        for name, items in (("offsets", (0,)), ("sizes", sizes), ("strides", row_major(sizes))):
            props[f"static_{name}"] = attributes.array_text(items, "i64")
        return self.emit("memref.reinterpret_cast", (buffer,), str(MemRefType(sizes, element)), props)

    def call(self, args: Sequence[Any]) -> int:
        start, types = len(self.types), [memref_type(type) for type in self.inputs]
        buffers = {
            i: self.buffer(arg, type.element)
            for i, (arg, type) in enumerate(zip(args, types, strict=True))
            if type and isinstance(arg, Shaped)
        }
        operands: list[Value] = []
        cells: list[tuple[list[Value], str]] = []
        for i, (arg, type, text) in enumerate(zip(args, types, self.inputs, strict=True)):
            if not type:
                operands.append(self.constant(arg, text))
                continue
            if isinstance(arg, Alias):
                sizes = arg.sizes_in(type, args[arg.position].sizes)
                buffer = self.reshaped(buffers[arg.position], sizes, type.element)
            else:
                sizes, buffer = arg.sizes, buffers[i]
            cells += [(address, type.element) for address in self.cells(buffer, sizes)]
            operands.append(self.emit("memref.cast", (buffer,), text))
        for result in self.block.append(Op("func.call", operands, self.results, self.callee)).results:
            self.write(result)
        for name, op in self.shared.items():
            type = memref_type(op["type"])
            assert type
            buffer = self.emit("memref.get_global", (), op["type"], {"name": name})
            cells += [(address, type.element) for address in self.cells(buffer, [size or 0 for size in type.shape])]
        for address, element in cells:
            self.write(self.emit("memref.load", address, element))
        return len(self.types) - start

    def write(self, value: Value) -> None:
        self.types.append(value.type)
        if float_width(value.type):
            value = self.emit("arith.bitcast", (value,), f"i{float_width(value.type)}")
        if not 0 < int_width(value.type) <= 64:
            raise Unavailable(f"a result has the type {value.type}")
        if value.type != "i64":
            value = self.emit("arith.index_cast" if value.type == "index" else "arith.extsi", (value,), "i64")
        self.block.append(Op("memref.store", (value, self.slot)))
        address = self.emit("memref.extract_aligned_pointer_as_index", (self.slot,), "index")
        operands = self.constant(1, "i32"), address, self.constant(8, "i64")
        self.emit("func.call", operands, "i64", {"callee": "@write"})

    def finish(self) -> list[Op]:
        self.block.append(Op("func.return"))
        return [
            function_op("write", ["i32", "index", "i64"], ["i64"], Region(), public=False),
            function_op(ENTRY, [], [], Region(self.block), public=True),
        ]
