"""The names of the ops in a program's text."""

import re

from ...oracle.execution.registry import Role, entry_of
from ...oracle.ir.syntax import STRING
from ..reduce.text import without_comments

_CUSTOM_OP = re.compile(rf"{STRING}|(?<![\w.#!@%^$])([a-z_]\w*+(?:\.\w++)++)(?! ?[=,}}])")


def family(name: str) -> str:
    """Or "" for the scaffold."""
    entry = entry_of(name)
    return "" if entry.role is Role.SCAFFOLD else entry.family or name


def op_names(generic: str) -> set[str]:
    return set(re.findall(r'"([\w.]+)"\(', generic))


def written_ops(text: str) -> set[str]:
    """In any syntax, which need not parse."""
    return op_names(text) | {found[1] for found in _CUSTOM_OP.finditer(without_comments(text)) if found[1]}


def op_families(generic: str) -> frozenset[str]:
    return frozenset(map(family, op_names(generic))) - {""}
