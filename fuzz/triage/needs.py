"""What a reduced case says about its bug, where no single rewrite can be blamed.

That is the ops that the pass changed, and each oddity that reduction could not take away and that the bug
therefore needs. How the damage shows further on is chance, and is left out. Ids rest on all of this.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ...oracle.analysis.dominance import has_cycle
from ...oracle.execution.registry import OPS, Role, entry_of, is_pure
from ...oracle.ir import Op, ParseError, Value, attributes, parse
from ...oracle.ir.symbols import is_schedule
from ..checks.findings import Finding
from ..passes.catalogue import CATALOGUE, moves_accesses, vector_width
from ..reduce import Subject, llvm_oddities, oddities, tensor_oddities
from ..reduce.races import is_race
from ..reduce.rarities import SPARSE, is_masked, lane_traits, marks_in, rare_types_in, without_filler
from .changes import is_bystander
from .names import family, op_families, op_names, written_ops

_UNREACHABLE, _UNCALLED, _DECIDED = "(unreachable block)", "(uncalled function)", "(constant branch)"
_NEGATIVE, _LONG = "(negative start)", "(long steps)"


class Needs(NamedTuple):
    facts: list[str]
    trigger: frozenset[str]
    """The families of the ops, and the oddity, that a program must have in order to hit this bug."""

    @property
    def is_dead_code(self) -> bool:
        return self.facts in ([_UNREACHABLE], [_UNCALLED], [_DECIDED])


def needs_of(finding: Finding) -> Needs:
    if finding.is_on_reading:
        names = frozenset(map(family, written_ops(finding.program))) - {""}
        return Needs(["(no pass)", *sorted(names)], names)
    subject = Subject(parse(finding.program), finding.call)
    branches = {"branch"} if subject.graphs else set[str]()
    # If it takes code that cannot run, what that code holds is chance.
    if subject.unreachable_blocks:
        return Needs([_UNREACHABLE], frozenset(branches))
    if set(subject.uncalled_functions) - {subject.function}:
        return Needs([_UNCALLED], frozenset())
    traits = set(_call_traits(subject))
    if subject.graphs:
        traits.add("(cycle)" if any(map(has_cycle, subject.graphs)) else "(branches)")
    trigger = _guilty_ops(finding, subject, has_shape=bool(traits))
    if finding.kind == "miscompile" and "call" not in trigger:
        traits.discard("(external callee)")
    if finding.check == "semantics":
        loops = [op for op in subject.ops if _is_loop(op)]
        guilty_loops = [loop for loop in loops if loop.name in trigger]
        traits.update(trait for loop in guilty_loops for trait in loop_traits(loop, subject))
        if loops and not guilty_loops:
            traits.add("(loop)")
        if any(family(op.name) in trigger and has_flags(op) for op in subject.ops):
            traits.add("(flags)")
    return Needs(sorted(traits | trigger), frozenset(trigger | branches))


def essential_needs_of(finding: Finding) -> Needs:
    """`needs_of` is as format 1 had it. This leaves out the ops for which others would do, and adds what is made."""
    needs = needs_of(finding)
    if finding.is_on_reading or needs.is_dead_code:
        return needs
    if moves_accesses(finding.pipeline):
        return oddity_of(finding)
    subject = Subject(parse(finding.program))
    ops = subject.ops
    if tensor_oddities.has_tensors(ops):
        return _on_tensors(finding, subject, needs)
    if llvm_oddities.has_slots(ops) and (odd := llvm_oddities.found_in(ops)[:1]):
        needed = frozenset(() if odd == ["(byval)"] else llvm_oddities.intrinsics_in(ops))
        return Needs([*odd, *sorted(needed)], needed)
    # Reduction turns the constants that are not needed into arguments, but not in a callee or beside a witness.
    roots = (op for op in ops if entry_of(op.name).function and not subject.users_of(op))
    if finding.check == "verify" and any(_is_decided(op) for function in roots for op in function.walk()):
        return Needs([_DECIDED], frozenset())
    named = [op for op in ops if family(op.name) in needs.facts]
    if finding.kind == "miscompile" and len(_families(named)) == 1 and any(map(is_masked, named)):  # any op would do
        return Needs(["(mask region)"], frozenset())
    if SPARSE in rare_types_in(ops):  # wherever its value goes
        return Needs([SPARSE], frozenset())
    is_parallel = any(entry_of(op.name).parallel for op in named)
    has_more = len(_families(named)) > 1 or bool(subject.graphs)
    spare = {family(op.name) for op in named if has_more and _is_only_an_effect(op)}
    spare |= {op.name for op in named if is_parallel and op.regions and not entry_of(op.name).parallel}
    wrappers = {op.name for op in named if entry_of(op.name).role in (Role.WRAPPER, Role.PLAINEST_WRAPPER)} - spare
    facts = {*needs.facts, *["(region)"] * bool(wrappers)} - spare - wrappers
    if finding.kind == "miscompile":
        facts.update(name for name, _ in islice(oddities.found_in(subject, oddities.EXPRESSIONS), 1))
        facts.update(op.name for op in oddities.shared_by_nests(subject) if is_parallel)
    facts.update(rare_types_in(ops))
    facts -= {_NEGATIVE, _LONG} if is_race(finding) else set()  # any two iterations would do
    return Needs([*sorted(facts), *_brought_in(finding, ops)], needs.trigger - spare - wrappers)


def _on_tensors(finding: Finding, subject: Subject, needs: Needs) -> Needs:
    """The steps of a schedule, or what carries the tensors; and the first oddity, or else the ops."""
    ops = [op for op in subject.ops if not is_schedule(op)]
    entry = CATALOGUE.get(finding.passes)
    if entry and needs.trigger and needs.trigger <= set(entry.rewrites):
        return Needs(sorted(needs.trigger), needs.trigger)
    steps = tensor_oddities.telling_steps(subject.ops)
    if not steps and (across := tensor_oddities.across_iterations(ops, is_race=is_race(finding))):
        return Needs(sorted(across), frozenset(across & _families(ops)))
    means = steps or tensor_oddities.carriers_in(ops).union(["(branches)"] * bool(subject.graphs))
    odd = tensor_oddities.found_in(ops)[:1] or [trait for op in ops for trait in lane_traits(op)][:1]
    named = {name for name in needs.facts if name in _families(ops)}
    is_carried = bool(means) and not any(map(is_schedule, subject.ops))
    facts = means | set(odd or (() if is_carried else named))
    return Needs(
        sorted(facts if means else facts | named),
        frozenset((means & _families(ops)) | (set[str]() if odd or is_carried else named)),
    )


def needs_of_schedule(finding: Finding) -> Needs:
    """For invalid IR: its steps, an odd map, and the op that is made wrong, unless any structured op would do."""
    ops = parse(finding.program).op.walk()
    steps = tensor_oddities.telling_steps(ops)
    odd = [name for name in tensor_oddities.found_in(ops) if name.endswith("map)") and name != "(permuted map)"][:1]
    faulty = re.findall(r"^'([\w.]+)' op", finding.signature.text)
    made = [f">{name}" for name in faulty if not (odd or entry_of(name).structure)]
    return Needs([*sorted([*steps, *odd]), *made], frozenset())


def oddity_of(finding: Finding) -> Needs:
    """Where a pass has made a buffer too small, or left part of it uninitialised, any shape of loop may show that."""
    subject = Subject(parse(finding.program), finding.call)
    strayed = finding.witness and finding.witness["actual"] == "ub" and not finding.signature.text
    damage = "(out of bounds)" if strayed else "(uninitialised)" if finding.signature.text == "poison" else ""
    telling = oddities.UNSEEN | oddities.for_vectors(vector_width(finding.pipeline))
    telling = telling if damage else telling | oddities.SHAPES
    if finding.kind == "miscompile":
        telling = telling | (oddities.EMPTY if strayed else oddities.IN_PLACE if damage else oddities.DEPENDENCES)
    name, ops = next(oddities.found_in(subject, telling), (damage, list[Op]()))
    lost = oddities.dropped(subject.ops, parse(finding.output).op.walk()) if finding.kind == "miscompile" else ""
    trigger = frozenset((family(ops[0].name), name if finding.call else "") if ops else ()) - {""}
    return Needs([fact for fact in (name, lost) if fact], trigger)


def rare_marks_of(finding: Finding) -> set[str]:
    if finding.is_on_reading or not re.search(r'"(vector|math|linalg|llvm)\.|tensor<|sparse<|f[468]E', finding.program):
        return set()
    module = parse(finding.program)
    ops = module.op.walk()
    marks = marks_in(ops, finding.output)
    if tensor_oddities.has_tensors(ops):
        marks.update(tensor_oddities.found_in(ops), tensor_oddities.steps_in(ops))
    if llvm_oddities.has_slots(ops):
        marks.update(llvm_oddities.found_in(ops))
    module.dispose()
    return marks


def marks_of(finding: Finding) -> frozenset[str]:
    """All that an unreduced case has of what a bug's trigger can name."""
    marks = op_families(finding.program) | rare_marks_of(finding)
    if not (finding.call and moves_accesses(finding.pipeline)):
        return marks
    telling = oddities.UNSEEN | oddities.SHAPES | oddities.DEPENDENCES
    telling |= oddities.for_vectors(vector_width(finding.pipeline))
    return marks.union(name for name, _ in oddities.found_in(Subject(parse(finding.program), finding.call), telling))


def _brought_in(finding: Finding, ops: list[Op]) -> list[str]:
    """The ops that only the wrong code has. What a pass builds in place of a loop depends on the loop's types."""
    entry = CATALOGUE.get(finding.passes)
    if finding.kind != "miscompile" or (entry and entry.rewrites):
        return []
    names = op_names(finding.output) - {op.name for op in ops}
    return [f">{name}" for name in sorted(without_filler(names, ops)) if not is_bystander(name)]


def _is_decided(op: Op) -> bool:
    """It chooses between regions or successors by a constant, so that some cannot run."""

    def is_fixed(value: Value, depth: int = 4) -> bool:
        made = value.op
        if not made or not depth or made.regions or not is_pure(made):
            return False
        return all(is_fixed(operand, depth - 1) for operand in made.operands)

    chooses = len(op.successors) > 1 or (len(op.regions) > 1 and not _is_loop(op) and not entry_of(op.name).terminator)
    return chooses and bool(op.operands) and is_fixed(op.operands[0])


def _is_only_an_effect(op: Op) -> bool:
    """It keeps the code around it alive."""
    return not (op.results or op.regions or op.successors or entry_of(op.name).call)


def _guilty_ops(finding: Finding, subject: Subject, *, has_shape: bool) -> set[str]:
    entry = CATALOGUE.get(finding.passes)
    if entry and (rewrites := {op.name for op in subject.ops}.intersection(entry.rewrites)):
        return rewrites
    is_wrong_code = finding.kind == "miscompile"
    ops = [op for op in (_rewritten(finding, subject) if is_wrong_code else subject.ops) if family(op.name)]

    def having(*roles: Role) -> list[Op]:
        return [op for op in ops if entry_of(op.name).role in roles]

    # In wrong code, a call is one more way to observe it.
    suspects = [op for op in having(Role.SUSPECT) if not (is_wrong_code and entry_of(op.name).call)]
    if special := suspects or having(Role.SUSPECT, Role.WRAPPER) or having(Role.PLAINEST_WRAPPER):
        return _families(special)
    chain = having(Role.ARITHMETIC)
    if is_wrong_code:
        # Reduction cuts a chain off where it first goes wrong, so the ops before the last only feed it.
        # A comparison that was folded away shows a wrong belief about its operands; one that stays was rewritten.
        left = op_names(finding.output)
        chain = [op for op in having(Role.COMPARISON) if op.name in left] or chain[-1:]
    return _families(chain if chain or has_shape else ops)


def _families(ops: Iterable[Op]) -> set[str]:
    return {family(op.name) for op in ops}


def _is_loop(op: Op) -> bool:
    return entry_of(op.name).loop


def has_flags(op: Op) -> bool:
    return bool(attributes.flags(op.get("overflowFlags") or op.get("fastmath"))) or op.get("isExact") is not None


def _rewritten(finding: Finding, subject: Subject) -> list[Op]:
    """The ops of which the output has fewer, at their types and depth of loops. All, if there are none."""

    def form(op: Op) -> tuple[object, ...]:
        return op.name, sum(map(_is_loop, op.ancestors())), *(value.type for value in (*op.operands, *op.results))

    try:
        output = parse(finding.output)
    except ParseError:
        return subject.ops
    gone = Counter(map(form, subject.ops)) - Counter(map(form, output.op.walk()))
    return [op for op in subject.ops if form(op) in gone and family(op.name)] or subject.ops


def _call_traits(subject: Subject) -> Iterator[str]:
    for function in (op for op in subject.ops if entry_of(op.name).function):
        users = subject.users_of(function)
        if any(entry_of(user.name).constant and user.name in OPS for user in users):
            yield "(address taken)"
        elif any(function in user.ancestors() for user in users):
            yield "(recursion)"
        elif users and not function.regions[0].blocks:
            yield "(external callee)"
        elif users and function.get("sym_visibility") != '"private"':
            yield "(public callee)"


def loop_traits(loop: Op, subject: Subject) -> list[str]:
    """What the witness needs of a loop. Reduction has made bounds and steps plain wherever it could."""
    if loop.block not in subject.run.path:
        return []
    body = loop.regions[0].entry
    if body not in subject.run.path:
        return ["(empty loop)"]
    entry = entry_of(loop.name)
    if not entry.bounds:
        return []
    bounds = entry.bounds(loop)
    lower, steps = ([subject.held(value) for value in each] for each in (bounds.lower, bounds.steps))
    if min(lower) < 0:
        return [_NEGATIVE]
    return [_LONG] if entry.parallel and max(steps) > 1 else []
