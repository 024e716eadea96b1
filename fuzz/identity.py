"""What makes two reduced findings one bug.

The key names the kind and the guilty pass. A crash site or a verifier's message may say the rest. Otherwise
the reduced case does: the ops that the pass rewrote, and each oddity that reduction could not take away and
that the bug therefore needs. How the damage shows further on is chance, and is left out.

A key holds nothing of a run or a machine, and a bug's id is its hash.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..oracle.dialects import OPS
from ..oracle.dominance import has_cycle, postorder, successors
from ..oracle.ir import Module, Op, ParseError, attributes, parse
from .catalogue import CATALOGUE
from .findings import Finding
from .reduce import Subject

# These hold a program together, whatever its bug.
_SCAFFOLD = re.compile(r"builtin\.module|func\.(func|return)|.*\.(constant|yield|condition|return)|scf\.reduce")
# These only surround the guilty op, and those below feed and observe it, all in interchangeable ways.
# They count only where nothing else is left.
_WRAPPERS = {"scf.if", "scf.while", "scf.execute_region", "scf.index_switch", "memref.alloca_scope"}
_PLUMBING = re.compile(
    r"arith\.(add|sub|and|or|xor|m(in|ax)[su]|cmp|ext[su]|trunc)i|arith\.(select|index_cast(ui)?)"
    r"|memref\.(load|store|alloca?|dealloc|cast)|branch"
)
_OBSERVERS = {"arith.cmpi", "arith.select"}
# A rewrite tends to treat these alike.
_FAMILIES = {
    r"cf\.(br|cond_br|switch)": "branch",
    r"func\.call(_indirect)?": "call",
    r"arith\.index_cast(ui)?": "arith.index_cast",
    r"arith\.sh(l|rs|ru)i": "shift",
    r"arith\.rem[su]i": "remainder",
    r"arith\.[su]itofp": "int-to-float",
    r"arith\.m(in|ax)si": "signed-extremum",
    r"arith\.m(in|ax)ui": "unsigned-extremum",
    r"arith\.m(in|ax)numf": "float-extremum",
}
_VAGUE = re.compile(r"null operand|operand #_ does not dominate|using value|an operand has|a branch's operands")


class Identity(NamedTuple):
    key: str
    trigger: frozenset[str]
    """The ops that a program needs in order to hit this bug."""


@lru_cache(maxsize=1024)
def family(name: str) -> str:
    """Or "" for the scaffold."""
    if _SCAFFOLD.fullmatch(name):
        return ""
    return next((family for pattern, family in _FAMILIES.items() if re.fullmatch(pattern, name)), name)


def op_families(text: str) -> frozenset[str]:
    """Of a program in generic form."""
    return frozenset(map(family, re.findall(r'"([\w.]+)"\(', text))) - {""}


def own_key(finding: Finding) -> str | None:
    """The key, where the signature alone pins the bug down and no reduction can change it."""
    if finding.kind == "crash" and re.fullmatch(r"[\w:]+", finding.signature):
        return None  # a lone frame is often just the way into the pass
    if finding.check in ("listener", "dominance") or (finding.kind == "crash" and not finding.scattered):
        return f"{finding.kind} {finding.signature}"  # several passes may run into the same code
    is_vague = finding.scattered or _VAGUE.match(finding.signature)
    return None if finding.check == "semantics" or finding.kind == "hang" or is_vague else finding.group


def identify(finding: Finding) -> Identity:
    if key := own_key(finding):
        return Identity(key, frozenset())
    subject = Subject(parse(finding.program), finding.call)
    traits = {*_graph_traits(subject), *_call_traits(subject)}
    entry = CATALOGUE.get(finding.passes)
    names = {family(op.name) for op in subject.ops} - {""}
    if entry and entry.rewrites and (own := names & set(entry.rewrites)):
        suspects = []
        trigger = own
    else:
        suspects = _rewritten(finding, subject) if finding.check == "semantics" else subject.ops
        trigger = _telling(suspects, subject)
    if finding.check != "semantics":
        # Where only plumbing is left, the shape is the trigger.
        marks = {name for name in trigger if not (traits and _PLUMBING.fullmatch(name))}
        return Identity(" ".join([finding.group, *sorted(traits | marks)]), frozenset(trigger))
    traits |= {trait for op in subject.ops if _is_loop(op) for trait in _loop_traits(op, subject)}
    traits |= {"(flags)" for op in suspects if family(op.name) in trigger and _has_flags(op)}
    if not any(name in OPS and OPS[name].loop for name in trigger) and any(map(_is_loop, subject.ops)):
        traits.add("(loop)")
    return Identity(
        " ".join([finding.kind, finding.check, finding.modes, *sorted(traits | trigger)]), frozenset(trigger)
    )


def _is_loop(op: Op) -> bool:
    return op.name in OPS and OPS[op.name].loop


def _has_flags(op: Op) -> bool:
    return bool(attributes.flags(op.get("overflowFlags") or op.get("fastmath"))) or op.get("isExact") is not None


def _rewritten(finding: Finding, subject: Subject) -> list[Op]:
    """The ops of which the output has fewer, at their type and depth of loops. All, if there are none."""

    def form(op: Op) -> tuple[object, ...]:
        return op.name, sum(map(_is_loop, op.ancestors())), *(result.type for result in op.results)

    try:
        output: Module = parse(finding.output)
    except ParseError:
        return subject.ops
    gone = Counter(map(form, subject.ops)) - Counter(map(form, output.op.walk()))
    return [op for op in subject.ops if form(op) in gone and family(op.name)] or subject.ops


def _telling(ops: list[Op], subject: Subject) -> set[str]:
    names = {family(op.name) for op in ops} - {""}
    special = {name for name in names if not _PLUMBING.fullmatch(name)}
    if special:
        return special - _WRAPPERS or special
    if not subject.call or "branch" in names:
        return names & {"branch"} or names
    # Reduction cuts a chain off where it first goes wrong, so the ops before the last only feed it.
    chain = [op for op in ops if op.name.startswith("arith.") and family(op.name) and op.name not in _OBSERVERS]
    return {family(chain[-1].name)} if chain else names


def _graph_traits(subject: Subject) -> Iterator[str]:
    for region in (region for op in subject.ops for region in op.regions if len(region.blocks) > 1):
        if len(postorder(region.entry, successors)) < len(region.blocks):
            yield "(unreachable block)"
        if has_cycle(region):
            yield "(cycle)"


def _call_traits(subject: Subject) -> Iterator[str]:
    for function in (op for op in subject.ops if op.name == "func.func"):
        users, is_private = subject.users_of(function), function.get("sym_visibility") == '"private"'
        if any(user.name == "func.constant" for user in users):
            yield "(address taken)"
        elif any(function in user.ancestors() for user in users):
            yield "(recursion)"
        elif users and not function.regions[0].blocks:
            yield "(external callee)"
        elif users and not is_private:
            yield "(public callee)"
        elif is_private and not users:
            yield "(uncalled function)"


def _loop_traits(loop: Op, subject: Subject) -> list[str]:
    """What the witness needs of a loop. Reduction has made bounds and steps plain wherever it could."""
    if loop.block not in subject.run.path:
        return []
    body = loop.regions[0].entry
    if body not in subject.run.path:
        return ["(empty loop)"]
    if loop.name not in ("scf.for", "scf.parallel"):
        return []
    rank = len(body.args) if loop.name == "scf.parallel" else 1
    bounds = [subject.run.values.get(value) or 0 for value in loop.operands[: 3 * rank]]
    if min(bounds[:rank]) < 0:
        return ["(negative start)"]
    return ["(long steps)"] if loop.name == "scf.parallel" and max(bounds[2 * rank :]) > 1 else []
