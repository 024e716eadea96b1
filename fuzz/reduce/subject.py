"""The program being reduced, and a copy of it to edit."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, TypeGuard, TypeVar

from ...oracle.analysis.dominance import Dominance, postorder, successors
from ...oracle.dialects.arith import constant_op
from ...oracle.dialects.linalg_loops import extents_of
from ...oracle.execution.arguments import parse_arguments
from ...oracle.execution.inputs import choose, distinct
from ...oracle.execution.interpreter import Interpreter
from ...oracle.execution.reference import THOROUGH
from ...oracle.execution.registry import OPS, Effect, Simplification, dialect_of, effects_of, entry_of, is_constant
from ...oracle.execution.runs import Alias, Argument, Run
from ...oracle.execution.stops import Inconclusive, Stop
from ...oracle.execution.values import Shaped
from ...oracle.ir import Block, Module, Op, Region, Value, attributes
from ...oracle.ir.affine import affine_map, is_map
from ...oracle.ir.core import erase_all
from ...oracle.ir.llvm_types import has_signature, is_pointer, lowered, signature, signature_like
from ...oracle.ir.symbols import argument_types, entry_points, is_function, is_schedule, symbols_in
from ...oracle.ir.types import (
    float_width,
    int_width,
    is_scalar,
    memref_type,
    shape_of,
    shaped_type,
    vector_type,
)
from ...oracle.models.schedules import misses_its_op, outgrows_its_vectors
from ..wording.witness import arguments_text

T = TypeVar("T", Op, Block, Value)
Size = tuple[int, ...]
Call = tuple[str, str]
_TRACELESS = Effect.READ | Effect.ALLOCATE | Effect.NESTED


class Subject:
    def __init__(self, module: Module, call: Call | None = None, *, is_closed: bool = False) -> None:
        """`call` is the witness's function and arguments, if the failure has a witness.

        One that `is_closed` is run with no arguments, so its functions gain none.
        """
        self.is_closed = is_closed
        self.module = module
        self.call = call
        self.function = entry_points(module).get(call[0]) if call else None

    @cached_property
    def text(self) -> str:
        return str(self.module)

    @cached_property
    def ops(self) -> list[Op]:
        """All but the module, and but the bodies that only generic form shows."""
        ops = self.module.op.walk()[1:]
        hidden = {inner for op in ops if op.regions and entry_of(op.name).implies_body for inner in op.walk()[1:]}
        return [op for op in ops if op not in hidden] if hidden else ops

    @cached_property
    def size(self) -> Size:
        """What "simpler" means: fewer ops, then less structure, then fewer lanes and types and smaller numbers."""
        blocks = self.module.op.blocks()
        values = [value for block in blocks for value in block.values()]
        edges = sum(len(op.operands) + len(op.successors) for op in self.ops)
        texts = [
            f"{name} {affine_map(text) if is_map(text) else text}"
            for op in (self.module.op, *self.ops)
            for name, text in (*op.props.items(), *op.attrs.items())
        ]
        texts = [text for text in texts if not text.endswith("<none>") and not text.startswith("function_type")]
        types = {value.type for value in values}
        odd = sum(int_width(type) not in (0, 1, 8, 16, 32, 64) for type in types)
        numbers = re.findall(r"(?<![\w.])-?\d{1,30}", " ".join([*texts, self.call[1] if self.call else ""]))
        magnitude = sum(2 * abs(int(number)).bit_length() + (number[0] == "-") for number in numbers)
        magnitude += sum(size or 0 for type in map(memref_type, types) if type for size in type.shape)
        hidden = sum(bool(entry_of(op.name).affine_form) for op in self.ops)
        wording = sum(len(re.sub(r"[-\d]", "", text)) for text in texts) + len(self.module.resources)
        shapes = [
            shape_of(value.type)
            for value in values
            if shaped_type(value.type) or (self.has_shapes and memref_type(value.type))
        ]
        shapes += [
            held.sizes for arg, held in self.arguments.items() if is_pointer(arg.type) and isinstance(held, Shaped)
        ]
        lanes = sum(1 + len(shape) + math.prod(size or 9 for size in shape) for shape in shapes)
        return len(self.ops) + 1, len(blocks), len(values) + edges, lanes, len(types) + odd, hidden, wording, magnitude

    @cached_property
    def has_vectors(self) -> bool:
        return any(vector_type(value.type) for value in self.module.op.values())

    @cached_property
    def has_shapes(self) -> bool:
        """Vectors, tensors or structured ops."""
        return any(shaped_type(value.type) for value in self.module.op.values()) or any(
            entry_of(op.name).structure for op in self.ops
        )

    @cached_property
    def is_legal(self) -> bool:
        """Each use is dominated by its value, and a schedule fits its ops."""
        dominance = Dominance()
        if not all(dominance.verifier_accepts(value, op) for op in self.ops for value in op.operands):
            return False
        root = self.module.op
        return not any(map(is_schedule, self.ops)) or not (
            misses_its_op(root) or outgrows_its_vectors(root, self._extents)
        )

    def _extents(self, op: Op) -> Sequence[int]:
        """Of a structured op's loops, on the witness."""
        structure = entry_of(op.name).structure
        if self.call and structure:
            with contextlib.suppress(Stop, LookupError, ValueError):  # a candidate need not verify
                shapes = [getattr(self.run.values[value], "sizes", ()) for value in op.operands]
                return extents_of(structure(op).maps, shapes)
        return ()

    @cached_property
    def arguments(self) -> dict[Value, Argument]:
        if not self.function or not self.call:
            return {}
        given = parse_arguments(self.call[1], argument_types(self.function))
        return dict(zip(self.function.regions[0].entry.args, given, strict=True))

    @cached_property
    def run(self) -> Run:
        """The witness's run of the program."""
        if not self.function:
            return Run()
        return Interpreter(self.module).run(self.function, list(self.arguments.values()), THOROUGH.fuel)

    @cached_property
    def references(self) -> dict[str, list[Op]]:
        """The ops that mention each symbol."""
        found: dict[str, list[Op]] = {}
        for op in self.ops:
            for name in symbols_in(op):
                found.setdefault(name, []).append(op)
        return found

    @cached_property
    def graphs(self) -> list[Region]:
        """The regions of several blocks."""
        return [region for op in self.ops for region in op.regions if len(region.blocks) > 1]

    @cached_property
    def unreachable_blocks(self) -> list[Block]:
        reachable = {block for region in self.graphs for block in postorder(region.entry, successors)}
        return [block for region in self.graphs for block in region.blocks if block not in reachable]

    @cached_property
    def uncalled_functions(self) -> list[Op]:
        private = [op for op in self.ops if entry_of(op.name).function and op.get("sym_visibility") == '"private"']
        return [op for op in private if all(op in user.ancestors() for user in self.users_of(op))]

    def held(self, value: Value) -> int | float:
        """What one of its scalars last held in the witness's run, or else zero."""
        datum = self.run.values.get(value)
        return datum if isinstance(datum, int | float) else 0.0 if float_width(value.type) else 0

    def users_of(self, symbol: Op) -> list[Op]:
        return self.references.get(attributes.symbol(symbol.get("sym_name") or ""), [])


def has_known_type(function: Op) -> bool:
    """Another dialect may have a kind of function type of its own."""
    return has_signature(function["function_type"])


def is_terminator(op: Op) -> bool:
    """For an op that we do not know, whether it stands where a terminator would."""
    if op.name in OPS:
        return OPS[op.name].terminator
    parent = op.parent
    return bool(op.block and op.block.ops[-1] is op and not op.results and parent and not entry_of(parent.name).module)


class Impossible(Exception):
    """The edit does not apply after all."""


class Draft:
    """A copy of the subject. Edits name the subject's objects, and `draft[...]` gives their copies."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self._copies: dict[Any, Any] = {}
        self.module = subject.module.clone(self._copies)
        self.function = subject.function and self[subject.function]
        self.arguments: dict[Value, Argument] = {self[arg]: datum for arg, datum in subject.arguments.items()}
        self.tidy = True
        """Also erase the ops that lose their last use by the edit. Ops that were dead before always stay."""

    def __getitem__(self, original: T) -> T:
        return self._copies[original]

    def _held_shape(self, value: Value) -> Argument:
        """What a vector or a tensor last held in the witness's run, or else any contents."""
        datum = self.subject.run.values.get(value)
        if _is_plain(datum):
            return datum
        if isinstance(datum, Shaped) and not vector_type(value.type):  # the sizes count, whatever it holds
            return next(choose([value.type], (), fit={0: datum.sizes}))[0]
        return distinct([value.type], next(choose([value.type], ())))[0]

    def _any_contents(self, type: str) -> Shaped:
        try:
            (contents,) = next(choose([type], ()))
        except Inconclusive:
            raise Impossible from None
        assert isinstance(contents, Shaped)
        return contents

    def constant(self, value: Value, datum: float | None = None) -> Value:
        """A constant to stand for one of the subject's values, placed where that is defined."""
        if is_scalar(value.type):
            op = constant_op(self.subject.held(value) if datum is None else datum, value.type)
        elif not (vector := shaped_type(value.type)) or None in vector.shape:
            raise Impossible
        elif is_scalar(vector.element) and datum is not None:
            op = constant_op(Shaped((), (datum,)), value.type)
        elif is_scalar(vector.element) and self.subject.is_closed and not vector.scalable:
            op = constant_op(self._any_contents(value.type), value.type)
        elif not vector.scalable and _is_plain(held := self.subject.run.values.get(value)):
            op = constant_op(held, value.type)
        else:
            raise Impossible
        copy = self[value]
        if _is_lowered(value):
            op.name = "llvm.mlir.constant"
        copy.block.insert(copy.block.ops.index(copy.op) if copy.op else 0, op)
        return op.result

    def argument(self, value: Value) -> Value:
        """A new argument to stand for one of the subject's values. The witness passes what that held."""
        owner = value.block.parent
        function = owner and next((op for op in owner.ancestors() if is_function(op)), None)
        if not function or self.subject.users_of(function) or self.subject.is_closed:
            raise Impossible
        # Passes take other paths for unknown values, so a wrong result could then be another bug's.
        if self.subject.call and is_constant(value):
            raise Impossible
        arg = self[function].regions[0].entry.add_argument(value.type)
        if function is self.subject.function:
            try:
                self.arguments[arg] = self.subject.held(value) if is_scalar(value.type) else self._held_shape(value)
            except Inconclusive:
                raise Impossible from None
        return arg

    def stand_in(self, value: Value, *, constant: bool = False) -> Value:
        """An argument or a constant, whichever is possible, trying first as asked."""
        first, second = (self.constant, self.argument) if constant else (self.argument, self.constant)
        try:
            return first(value)
        except Impossible:
            return second(value)

    def finish(self) -> Subject:
        self._erase_new_dead_code()
        if self.tidy:
            self._erase_orphans()
        ops = self.module.op.walk()
        for op in ops:
            if is_function(op) and op.regions[0].blocks:
                self._update_signature(op)
        present: set[object] = {*ops, *self.module.op.blocks()}
        if any(v.owner not in present for op in ops for v in op.operands) or any(
            block not in present for op in ops for block in op.successors
        ):
            raise Impossible
        if not self.function or not self.subject.call:
            return Subject(self.module, is_closed=self.subject.is_closed)
        if self.function not in present or not self.function.regions[0].blocks:
            raise Impossible
        args = self.function.regions[0].entry.args
        given = [self._passed(self.arguments[arg], args) for arg in args]
        types = [arg.type for arg in args]
        text = arguments_text(given, types)
        try:
            parse_arguments(text, types)
        except ValueError:  # what stood behind an alias does not fit its type
            raise Impossible from None
        return Subject(self.module, (self.subject.call[0], text))

    def _passed(self, datum: Argument, args: list[Value]) -> Argument:
        """An alias follows its source to its new place, or has its contents if the source is gone."""
        if not isinstance(datum, Alias):
            return datum
        source = self[list(self.subject.arguments)[datum.position]]
        return datum._replace(position=args.index(source)) if source in args else self.arguments[source]

    def _erase_new_dead_code(self) -> None:
        """Many passes stumble on code that cannot run. A program that had none would slip into those bugs."""
        if self.subject.graphs and not self.subject.unreachable_blocks:
            dead = Subject(self.module).unreachable_blocks
            for region in {block.region for block in dead if block.region}:
                remove_blocks(region, [block for block in dead if block.region is region])
        if self.subject.references and not self.subject.uncalled_functions:
            while uncalled := Subject(self.module).uncalled_functions:
                erase_all(uncalled)

    def _erase_orphans(self) -> None:
        were_dead = {self[op] for op in self.subject.ops if op.results and not op.is_used()}
        orphans: list[Op] = []
        for op in reversed(self.module.op.walk()):
            if op.results and op not in were_dead and not op.is_used() and _leaves_no_trace(op):
                op.drop_uses()
                orphans.append(op)
        erase_all(orphans)

    def _update_signature(self, function: Op) -> None:
        """Make a function's type follow its entry block and its returns."""
        holder = "props" if "function_type" in function.props else "attrs"
        old: str = function["function_type"]
        if not has_known_type(function):
            return
        inputs, results = map(list, signature(old))
        returns = [b.ops[-1] for b in function.regions[0].blocks if b.ops and entry_of(b.ops[-1].name).returns]
        types = argument_types(function), [v.type for v in returns[0].operands] if returns else results
        if types != (inputs, results):
            kept = {k: v for k, v in getattr(function, holder).items() if k not in ("arg_attrs", "res_attrs")}
            setattr(function, holder, kept | {"function_type": signature_like(old, *types)})


def _is_lowered(value: Value) -> bool:
    """Whether a constant of the llvm dialect suits it better than one of arith."""
    ops = [each for each in (value.op, *value.users) if each]
    return (
        lowered(value.type) == value.type
        and any(dialect_of(op.name) == "llvm" for op in ops)
        and not value.type.startswith("tensor")
    )


def _is_plain(datum: object) -> TypeGuard[Shaped]:
    return isinstance(datum, Shaped) and all(isinstance(element, int | float) for element in datum.elements)


def _leaves_no_trace(root: Op) -> bool:
    """An op that we do not know is given the benefit of the doubt, since the test has the last word."""
    return all(op.name not in OPS or not effects_of(op) & ~_TRACELESS for op in root.walk())


Edit = Callable[[Draft], None]
ReductionPass = Callable[[Subject], Iterable[Edit]]


def simpler_forms(op: Op) -> Iterator[Edit]:
    """Those that the op's entry offers."""

    def apply(simplify: Simplification, draft: Draft) -> None:
        def argument(type: str, datum: Any) -> Value:
            value = draft.argument(Value(type, op.block))
            draft.arguments[value] = datum
            return value

        simplify(draft[op], argument)

    offer = entry_of(op.name).simpler
    return (partial(apply, each) for each in (offer(op) if offer else ()))


def halves(items: Sequence[Any], smallest: int = 1, most: int = 64) -> Iterator[Sequence[Any]]:
    """All the items, then their halves, quarters and so on, from the back, in up to `most` parts."""
    size = len(items)
    while size >= smallest and size * most >= len(items):
        for end in range(len(items), 0, -size):
            yield items[max(0, end - size) : end]
        size = (size + 1) // 2 if size > 1 else 0


def remove_blocks(region: Region, blocks: Iterable[Block]) -> None:
    gone = set(blocks)
    for block in gone:
        erase_all(block.ops)
    region.blocks = [block for block in region.blocks if block not in gone]
