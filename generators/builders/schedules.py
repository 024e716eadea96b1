"""Transform schedules of one to three steps, for the ops of a generated function."""

from ...oracle.dialects.linalg_loops import extents_of
from ...oracle.execution.registry import entry_of
from ...oracle.ir import Block, Op, Region, Value, attributes
from ...oracle.ir.types import element_of
from ..core.choices import Choices
from ..core.unit import Unit
from ..kinds.context import Context
from ..kinds.tensor import is_static, sizes_in
from .pattern_sets import pattern_set
from .schedule_steps import ANY, STEPS, WEIGHTS, Focus, Schedule, tile

_LOWERED = {
    "pack": ("tensor.pad", "tensor.expand_shape", "linalg.transpose"),
    "unpack": ("tensor.empty", "linalg.transpose", "tensor.collapse_shape", "tensor.extract_slice"),
}


def _lower(schedule: Schedule, kind: str, handle: Value) -> None:
    schedule.emit(f"lower_{kind}", [handle], [f'!transform.op<"{each}">' for each in _LOWERED[kind]])


def _on_other_ops(schedule: Schedule, ctx: Context, op: Op) -> None:
    """For a pad, a pack or an unpack."""
    kind, roll = op.name.partition(".")[2], schedule.choices.below(3)
    shape = sizes_in(ctx, op.result) or ()
    if roll == 0 and kind != "pad" and schedule.unit.newest <= 22:
        _lower(schedule, kind, schedule.match(op, f'!transform.op<"{op.name}">'))
    elif roll == 0 and kind == "pad":
        schedule.emit("rewrite_in_destination_passing_style", [schedule.match(op)], 1)
    elif roll:
        loops = shape[: len(shape) - len(attributes.array(op["inner_dims_pos"]))] if kind == "pack" else shape
        focus = Focus(schedule.match(op), op, op.name, loops, [True] * len(loops), range(len(loops)), is_static(shape))
        if roll == 1 or not focus.is_static or kind == "pad":
            tile(schedule, focus)
        else:
            schedule.emit("vectorize", [focus.handle], 0)


def _on_all(schedule: Schedule) -> None:
    if schedule.choices.chance(0.2):
        schedule.emit(
            "vectorize_children_and_apply_patterns",
            [schedule.functions()],
            1,
            **{"vectorize_padding": ""} if schedule.choices.chance(0.5) else {},
        )
        return
    names, sets = {op.name.rpartition(".")[2] for op in schedule.block.ops}, Block()
    chosen = pattern_set(schedule.unit, has_vectors=any(name.startswith("vectorize") for name in names))
    sets.append(Op(f"transform.apply_patterns.{chosen}"))
    schedule.block.append(Op("transform.apply_patterns", [schedule.functions()], regions=[Region(sets)]))


def _focus_on(schedule: Schedule, ctx: Context, op: Op) -> Focus | None:
    shapes = [sizes_in(ctx, each) if each.type != element_of(each.type) else () for each in op.operands]
    known = [shape for shape in shapes if shape is not None]
    if not (structure := entry_of(op.name).structure) or len(known) < len(shapes):
        return None
    maps, _, parallel = structure(op)
    extents = list(map(int, extents_of(maps, known)))
    return Focus(schedule.match(op), op, op.name, extents, parallel, range(len(extents)), all(map(is_static, known)))


def schedule_for(unit: Unit, function: Op) -> Op:
    """A module that holds it."""
    schedule, ctx, choices = Schedule(unit), Context(unit, Block()), unit.choices
    choices.next_cell()
    ops = [
        op for op in function.regions[0].entry.ops if entry_of(op.name).structure or op.name.endswith((".pad", "pack"))
    ]
    left = choices.pick((1, 1, 2, 2, 3))
    if ops and not ctx.option("pattern-sets-alone", 1):
        op = ops[-1] if choices.chance(0.7) else choices.pick(ops)
        focus = _focus_on(schedule, ctx, op)
        if not entry_of(op.name).structure:
            _on_other_ops(schedule, ctx, op)
            left -= 1
        menu = [name for name in STEPS if name in unit.enabled for _ in range(WEIGHTS[name])]
        for _ in range(12 * bool(menu)):
            if not (left and isinstance(focus, Focus)):
                break
            if after := STEPS[name := choices.pick(menu)](schedule, focus):
                unit.used.add(name)
                focus, left = after, left - 1
    for _ in range(min(left, 2)):
        _on_all(schedule)
    return _finished(schedule)


def unpacking(dialect: str) -> Op:
    """The schedule that lowers each `pack` and `unpack` of this dialect."""
    schedule = Schedule(Unit(Choices(b""), set(), [], {}, 0))
    for kind in _LOWERED:
        type = f'!transform.op<"{dialect}.{kind}">'
        _lower(schedule, kind, schedule.emit("match", schedule.block.args, [type], ops=f'["{dialect}.{kind}"]')[0])
    return _finished(schedule)


def _finished(schedule: Schedule) -> Op:
    schedule.block.append(Op("transform.yield"))
    props = {"arg_attrs": "[{transform.readonly}]", "function_type": f"({ANY}) -> ()", "sym_name": '"__transform_main"'}
    holder = Block()
    holder.append(Op("transform.named_sequence", props=props, regions=[Region(schedule.block)]))
    return Op("builtin.module", regions=[Region(holder)], attrs={"transform.with_named_sequence": ""})
