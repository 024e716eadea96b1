"""What makes two findings one bug: the same symptom, the same culprit and the same rewrite.

A key holds nothing of a run or a machine, and a bug's id is its hash. A key that rests on experiments starts with
its version. One that is only a crash site or a listener invariant has none, and is the same in every release.
"""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...oracle.execution.registry import entry_of, is_constant
from ...oracle.ir import Op, parse
from ...oracle.listener.trace import UNNAMED
from ..checks.findings import FOLDING, Finding, Precision, stable_id
from ..passes.catalogue import CANONICALIZE, lowers, runs_schedule
from ..passes.patterns import has_switches
from ..reduce import Subject, llvm_oddities, tensor_oddities
from ..reduce.rarities import SPARSE, functions_in, is_masked, lane_traits, rare_types_in, without_filler
from .changes import Change, is_bystander
from .culprit import Culprit, Step
from .names import family
from .needs import Needs, essential_needs_of, has_flags, loop_traits, needs_of, needs_of_schedule, rare_marks_of

_VERSION, _SEPARATOR = "v2", " | "


class Identity(NamedTuple):
    key: str
    trigger: frozenset[str] = frozenset()
    """The ops that a program needs in order to hit this bug."""
    former: str | None = None
    """The id that this finding had under format 1, where other bugs may have shared it."""


def own_key(finding: Finding) -> str | None:
    """Where the signature is so clear that no reduction can change the key: what the finding is grouped by.

    A schedule has many steps, and which op the verifier stumbles over says little about which of them is wrong.
    """
    return None if _is_from_a_schedule(finding) else _clear_key(finding)


def _is_from_a_schedule(finding: Finding) -> bool:
    return finding.kind == "invalid-ir" and runs_schedule(finding.pipeline)


def _clear_key(finding: Finding) -> str | None:
    if finding.signature.precision is not Precision.EXACT:
        return None
    return _site(finding) or finding.group


def _site(finding: Finding) -> str | None:
    """Several passes may run into the same code."""
    is_site = finding.check in ("listener", "dominance") or finding.kind == "crash"
    is_clear = finding.signature.precision is Precision.EXACT
    return f"{finding.kind} {finding.signature.text}" if is_site and is_clear else None


def group_of(finding: Finding) -> str:
    """Findings that agree in this may well be one bug. Until one is reduced, it is also that one's key."""
    if finding.extra.get(FOLDING):
        return f"{finding.kind} in folding"
    return _site(finding) or finding.group + " behind known patterns" * has_switches(finding.pipeline)


def former_id(finding: Finding) -> str:
    if key := _clear_key(finding):
        return stable_id(re.sub(f"({UNNAMED})( of .*|$)", r"the pattern \1", key))
    if finding.is_on_reading:
        head = " ".join(finding.group.split())
    elif finding.scattered or finding.check == "semantics":
        head = f"{'corruption' if finding.scattered else finding.kind} {finding.check} {finding.modes}"
    else:
        head = finding.group
    return stable_id(" ".join([head, *needs_of(finding).facts]))


def identify(finding: Finding, culprit: Culprit) -> Identity:
    """For a finding of the guilty pass alone."""
    # Where broken IR ends in a crash is chance. So is the op at which a vector of the wrong type is noticed.
    is_spread = finding.kind == "invalid-ir" and entry_of(culprit.op or "").moves
    if culprit.damage and (finding.kind == "crash" or is_spread):
        finding = culprit.damage
    if key := _site(finding):
        return Identity(key)
    if _breaks_a_mask(finding):
        return Identity(f"{_VERSION} invalid-ir in a mask region{_SEPARATOR}{finding.modes}")
    if _rewrites_in_a_mask(finding, culprit):
        return Identity(f"{_VERSION} invalid-ir in a mask region{_SEPARATOR}{finding.modes} {culprit.name}")
    if own_key(finding):
        needs = Needs([], frozenset())
    elif _is_from_a_schedule(finding):
        needs = needs_of_schedule(finding)
    elif culprit.op and not culprit.takes_any_op:
        needs = _rewrite(finding, culprit, culprit.op)
    else:
        needs = essential_needs_of(finding)
    parts = f"{_VERSION} {_symptom(finding, needs)}", f"{finding.modes} {culprit.name}".strip(), " ".join(needs.facts)
    return Identity(_SEPARATOR.join(parts).rstrip(" |"), needs.trigger | rare_marks_of(finding))


def _breaks_a_mask(finding: Finding) -> bool:
    """A lowering that does not know of masks breaks one in each of its patterns. Canonicalizations are unrelated."""
    faulty = finding.signature.text.partition(" ")[0].strip("'")
    return finding.kind == "invalid-ir" and entry_of(faulty).masks and finding.passes != CANONICALIZE.name


def _rewrites_in_a_mask(finding: Finding, culprit: Culprit) -> bool:
    """A pattern that does not know of masks leaves one broken in many ways."""
    if finding.kind != "invalid-ir" or culprit.step is not Step.PATTERN or finding.passes != CANONICALIZE.name:
        return False
    roots = [op for op in parse(finding.program).op.walk() if op.name == culprit.op]
    return bool(roots) and all(map(is_masked, roots))


def step_in(key: str) -> str | None:
    """The pass with its pattern or fold, if the key names one."""
    parts = key.split(_SEPARATOR)
    return parts[1] if key.startswith(f"{_VERSION} ") and len(parts) > 1 and " " in parts[1] else None


def _symptom(finding: Finding, needs: Needs) -> str:
    """Where freed memory ends, and whether in a crash or in an error, is up to the allocator.

    What a pass breaks in code that cannot run is chance too.
    """
    if finding.scattered or finding.kind == "crash" or (finding.kind == "invalid-ir" and needs.is_dead_code):
        return "corruption"
    if unlowered := re.match(r"('llvm\.[\w.]+') op (operand|result) #_ must be", finding.signature.text):
        name = re.sub(r"(?<=reduce)\.\w+", "", unlowered[1])  # one pattern serves each kind
        return f"{finding.kind} {name} op has another type than it takes"
    if "requires the same shape for all" in finding.signature.text:  # one helper makes the operands of many ops
        return f"{finding.kind} an op's operands and results differ in shape"
    if finding.check == "semantics" or _is_from_a_schedule(finding):
        return finding.kind
    return f"{finding.kind} {finding.signature.text}".strip()


def _rewrite(finding: Finding, culprit: Culprit, root: str) -> Needs:
    """The op, what it takes for the rewrite to go wrong on it, and the ops that the rewrite makes."""
    before, after = (culprit.before, culprit.after) if culprit.is_isolated else (finding.program, finding.output)
    subject = Subject(parse(before), finding.call)
    change = Change(subject.module, after)
    roots = [op for op in change.rewritten if op.name == root] or [op for op in subject.ops if op.name == root]
    facts: set[str] = set()
    if culprit.step is Step.PATTERN and "<" not in culprit.label:  # a template serves several ops alike
        facts.add(family(root))
    for op in roots if finding.check == "semantics" else ():
        facts.update(loop_traits(op, subject) if entry_of(op.name).loop else ())
        facts.update(["(flags)"] * (has_flags(op) and finding.signature.text == "poison"))
    feeders = {name for op in roots[-1:] for name in _feeders(op, subject)} if culprit.is_isolated else set[str]()
    made = {op.name for op in change.made} if culprit.is_isolated and finding.check == "semantics" else set[str]()
    if finding.check == "semantics" and functions_in(roots):
        made = functions_in(change.made)
    needed = {family(root), *feeders}
    for op in roots[-1:] if finding.check == "semantics" and entry_of(root).moves else ():
        sources = [value.op for value in op.operands if value.op and culprit.is_isolated]
        facts.update(trait for each in (op, *sources) for trait in lane_traits(each))
        needed.update([op.parent.name] if op.parent and is_masked(op) else [])
        if not culprit.is_isolated:  # a lowering may look at what uses the op, too
            users = {family(user.name) for value in op.results for user in value.users if not is_bystander(user.name)}
            facts, needed = facts | users, needed | users
    if entry_of(root).structure and finding.check == "semantics":  # one pattern has a path for each kind of op
        facts.update(tensor_oddities.found_in(subject.ops)[:1])
    if finding.check == "semantics" and (lowers(finding.pipeline) or finding.passes == "lower-affine"):
        facts.update(fact for op in roots for fact in llvm_oddities.of_lowered(op, subject))
        made = {name for name in made if not name.startswith("builtin.")}
    rare = rare_types_in(subject.ops)
    rare &= {SPARSE} if functions_in(subject.ops) else rare  # math has no code of its own for a small float
    made, facts = without_filler(made, subject.ops), facts | rare
    listed = [*sorted(facts), *(f"<{name}" for name in sorted(feeders)), *(f">{name}" for name in sorted(made))]
    return Needs(listed, frozenset(needed) - {"", "nan"})


def _feeders(op: Op, subject: Subject) -> Iterator[str]:
    """Reduction has turned each operand that could be anything into an argument."""
    for value in () if op.regions else op.operands:
        if value.op and not is_bystander(value.op.name):
            yield family(value.op.name)
        elif is_constant(value) and math.isnan(subject.held(value)):
            yield "nan"
