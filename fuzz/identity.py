"""What makes two reduced findings one bug.

The key names the kind, the guilty pass, the failure's signature and, where that says too little, the
rewrite that went wrong. It holds nothing of a run or a machine, and a bug's id is its hash.
"""

import re
from collections import Counter
from typing import NamedTuple

from ..oracle.dialects import OPS
from ..oracle.ir import Module, Op, ParseError, parse
from .findings import Finding
from .reduce import Subject

# These hold a program together, whatever its bug.
_SCAFFOLD = re.compile(r"builtin\.module|func\.(func|return)|.*\.(constant|yield|condition|return)|scf\.reduce")
# These feed and observe the guilty op in interchangeable ways. They count only where nothing else is left.
_PLUMBING = re.compile(
    r"arith\.(add|sub|and|or|xor|m(in|ax)[su]|cmp|ext[su]|trunc)i|arith\.(select|index_cast(ui)?)"
    r"|memref\.(load|store|alloca?|dealloc|cast)|branch"
)
# A rewrite tends to treat these alike.
_FAMILIES = {
    r"cf\.(br|cond_br|switch)": "branch",
    r"func\.call(_indirect)?": "call",
    r"arith\.index_cast(ui)?": "arith.index_cast",
    r"arith\.sh(l|rs|ru)i": "shift",
    r"arith\.rem[su]i": "remainder",
}
_VAGUE = re.compile(r"null operand|operand #_ does not dominate|using value|branch has|type mismatch")


class Identity(NamedTuple):
    key: str
    trigger: frozenset[str]
    """The ops that a program needs in order to hit this bug."""


def family(name: str) -> str:
    for pattern, replacement in _FAMILIES.items():
        if re.fullmatch(pattern, name):
            return replacement
    return name


def op_families(module: Module) -> Counter[str]:
    names = Counter(op.name for op in module.op.walk())
    found: Counter[str] = Counter()
    for name, count in names.items():
        if not _SCAFFOLD.fullmatch(name):
            found[family(name)] += count
    return found


def _telling(names: set[str]) -> set[str]:
    return {name for name in names if not _PLUMBING.fullmatch(name)} or names


def own_key(finding: Finding) -> str | None:
    """The key, where the signature alone pins the bug down and no reduction can change it."""
    if finding.check in ("listener", "dominance") or (finding.kind == "crash" and not finding.scattered):
        return f"{finding.kind} {finding.signature}"  # several passes may run into the same code
    is_vague = finding.scattered or _VAGUE.match(finding.signature)
    return None if finding.check == "semantics" or finding.kind == "hang" or is_vague else finding.group


def identify(finding: Finding) -> Identity:
    if key := own_key(finding):
        return Identity(key, frozenset())
    subject = Subject(parse(finding.program), finding.call)
    before = op_families(subject.module)
    marks, trigger = (
        _rewrite(finding, subject, before) if finding.check == "semantics" else (_telling(set(before)),) * 2
    )
    return Identity(" ".join([finding.group, *sorted(marks)]), frozenset(trigger))


def _rewrite(finding: Finding, subject: Subject, before: Counter[str]) -> tuple[set[str], set[str]]:
    try:
        after = op_families(parse(finding.output))
    except ParseError:
        after = before
    trigger = _telling(set(before - after) or set(before))
    marks = set(trigger)
    if not before - after or trigger & {"scf.for", "scf.parallel", "affine.for"}:
        marks |= {f"+{name}" for name in set(after) - set(before) if not _PLUMBING.fullmatch(name)}
    marks |= {
        trait for op in subject.ops if op.name in OPS and OPS[op.name].loop for trait in _loop_traits(op, subject)
    }
    return marks, trigger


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
