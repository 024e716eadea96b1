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

from ...oracle.analysis.dominance import has_cycle
from ...oracle.execution.registry import OPS
from ...oracle.ir import Op, ParseError, attributes, parse
from ...oracle.ir.syntax import STRING
from ..checks.findings import Finding
from ..passes.catalogue import CATALOGUE
from ..reduce import Subject
from ..reduce.text import without_comments

# These hold a program together, whatever its bug.
_SCAFFOLD = re.compile(r"builtin\.module|func\.(func|return)|.*\.(constant|yield|condition|return)|scf\.reduce")
# These only surround the guilty op, and those below feed and observe it, all in interchangeable ways.
# They count only where nothing else is left.
_WRAPPERS = {"scf.if", "scf.while", "scf.execute_region", "scf.index_switch", "memref.alloca_scope"}
_ARITHMETIC = re.compile(r"arith\.((and|or|xor|ext[su]|trunc)i|index_cast)|sum|(un)?signed-extremum")
_PLUMBING = {"branch", "arith.cmpi", "arith.select"} | {
    f"memref.{name}" for name in ("load", "store", "alloc", "alloca", "dealloc", "cast")
}
# A rewrite tends to treat these alike.
_FAMILIES = {
    r"cf\.(br|cond_br|switch)": "branch",
    r"func\.call(_indirect)?": "call",
    r"arith\.index_cast(ui)?": "arith.index_cast",
    r"arith\.sh(l|rs|ru)i": "shift",
    r"arith\.(add|sub)i": "sum",
    r"arith\.rem[su]i": "remainder",
    r"arith\.[su]itofp": "int-to-float",
    r"arith\.m(in|ax)si": "signed-extremum",
    r"arith\.m(in|ax)ui": "unsigned-extremum",
    r"arith\.m(in|ax)numf": "float-extremum",
}
_CUSTOM_OP = re.compile(rf"{STRING}|(?<![\w.#!@%^$])([a-z_]\w*+(?:\.\w++)++)(?! ?[=,}}])")
_VAGUE = re.compile(r"null operand|operand #_ does not dominate|using value|a branch's operands")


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


def op_names(generic: str) -> set[str]:
    return set(re.findall(r'"([\w.]+)"\(', generic))


def written_ops(text: str) -> set[str]:
    """The names of the ops in text of any syntax, which need not parse."""
    return op_names(text) | {found[1] for found in _CUSTOM_OP.finditer(without_comments(text)) if found[1]}


def op_families(generic: str) -> frozenset[str]:
    return frozenset(map(family, op_names(generic))) - {""}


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
    if finding.is_on_reading:
        names = frozenset(map(family, written_ops(finding.program))) - {""}
        return Identity(" ".join([*finding.group.split(), "(no pass)", *sorted(names)]), names)
    subject = Subject(parse(finding.program), finding.call)
    head = f"{finding.kind} {finding.check} {finding.modes}" if finding.check == "semantics" else finding.group
    if finding.scattered:  # whether freed memory ends in a crash or in an error is up to the allocator
        head = f"corruption {finding.check} {finding.modes}"
    branches = {"branch"} if subject.graphs else set[str]()
    # If it takes code that cannot run, what that code holds is chance.
    if subject.unreachable_blocks:
        return Identity(f"{head} (unreachable block)", frozenset(branches))
    if set(subject.uncalled_functions) - {subject.function}:
        return Identity(f"{head} (uncalled function)", frozenset())
    traits = set(_call_traits(subject))
    if subject.graphs:
        traits.add("(cycle)" if any(map(has_cycle, subject.graphs)) else "(branches)")
    trigger = _guilty_ops(finding, subject, has_shape=bool(traits))
    if finding.kind == "miscompile" and "call" not in trigger:
        traits.discard("(external callee)")
    if finding.check == "semantics":
        loops = [op for op in subject.ops if _is_loop(op)]
        guilty_loops = [loop for loop in loops if loop.name in trigger]
        traits.update(trait for loop in guilty_loops for trait in _loop_traits(loop, subject))
        if loops and not guilty_loops:
            traits.add("(loop)")
        if any(family(op.name) in trigger and _has_flags(op) for op in subject.ops):
            traits.add("(flags)")
    return Identity(" ".join([head, *sorted(traits | trigger)]), frozenset(trigger | branches))


def _guilty_ops(finding: Finding, subject: Subject, *, has_shape: bool) -> set[str]:
    entry = CATALOGUE.get(finding.passes)
    if entry and (rewrites := {op.name for op in subject.ops}.intersection(entry.rewrites)):
        return rewrites
    is_wrong_code = finding.kind == "miscompile"
    names = [
        name for op in (_rewritten(finding, subject) if is_wrong_code else subject.ops) if (name := family(op.name))
    ]
    if special := {name for name in names if not _ARITHMETIC.fullmatch(name) and name not in _PLUMBING}:
        # In wrong code, a call is one more way to observe it.
        return special - _WRAPPERS - ({"call"} if is_wrong_code else set()) or special - {"scf.if"} or special
    chain = [name for name in names if _ARITHMETIC.fullmatch(name)]
    if is_wrong_code:
        # Reduction cuts a chain off where it first goes wrong, so the ops before the last only feed it.
        # A comparison that was folded away shows a wrong belief about its operands; one that stays was rewritten.
        chain = ["arith.cmpi"] if "arith.cmpi" in names and '"arith.cmpi"' in finding.output else chain[-1:]
    return set(chain if chain or has_shape else names)


def _is_loop(op: Op) -> bool:
    return op.name in OPS and OPS[op.name].loop


def _has_flags(op: Op) -> bool:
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
    for function in (op for op in subject.ops if op.name == "func.func"):
        users = subject.users_of(function)
        if any(user.name == "func.constant" for user in users):
            yield "(address taken)"
        elif any(function in user.ancestors() for user in users):
            yield "(recursion)"
        elif users and not function.regions[0].blocks:
            yield "(external callee)"
        elif users and function.get("sym_visibility") != '"private"':
            yield "(public callee)"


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
