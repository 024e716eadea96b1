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
_SCAFFOLD = re.compile(
    r"builtin\.module|func\.(func|return)|.*\.(constant|yield|condition|return)|scf\.reduce"
)
# These feed and observe the guilty op in interchangeable ways. They count only where nothing else is left.
_PLUMBING = re.compile(
    r"arith\.(add|sub|and|or|xor|m(in|ax)[su]|cmp|ext[su]|trunc)i|arith\.(select|index_cast(ui)?)"
    r"|memref\.(load|store|alloca?|dealloc)|branch"
)
# A rewrite tends to treat these alike.
_FAMILIES = {
    r"cf\.(br|cond_br|switch)": "branch",
    r"func\.call(_indirect)?": "call",
    r"arith\.index_cast(ui)?": "arith.index_cast",
}
_VAGUE = re.compile(r"$|null operand|operand #|using value|branch has|type mismatch")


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


def identify(finding: Finding) -> Identity:
    subject = Subject(parse(finding.program), finding.call)
    before = op_families(subject.module)
    if finding.check == "semantics":
        marks, trigger = _rewrite(finding, subject, before)
    elif finding.kind == "hang" or (finding.check == "verify" and (finding.scattered or _VAGUE.match(finding.signature))):
        marks = trigger = _telling(set(before))
    else:
        marks = trigger = set[str]()
    return Identity(f"{finding.group} {' '.join(sorted(marks))}".strip(), frozenset(trigger))


def _rewrite(finding: Finding, subject: Subject, before: Counter[str]) -> tuple[set[str], set[str]]:
    try:
        after = op_families(parse(finding.output))
    except ParseError:
        after = before
    trigger = _telling(set(before - after) or set(before))
    marks = set(trigger)
    if not before - after or trigger & {"scf.for", "scf.parallel", "affine.for"}:
        marks |= {f"+{name}" for name in set(after) - set(before) if not _PLUMBING.fullmatch(name)}
    if any(_never_ran(op, subject) for op in subject.ops):
        marks.add("(empty loop)")
    return marks, trigger


def _never_ran(op: Op, subject: Subject) -> bool:
    is_loop = op.name in OPS and OPS[op.name].loop
    return is_loop and op.block in subject.run.path and op.regions[0].entry not in subject.run.path
