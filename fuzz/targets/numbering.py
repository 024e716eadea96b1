"""Translates the numbers that stand for kinds of reduction in generic form, since releases differ in them.

A target's numbers are decimal, as MLIR prints them. Ours are hexadecimal, so a user's generic file is left alone.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

from ...oracle.dialects.combiners import COMBINERS, HOLDERS
from .base import Outcome

_LISTS = re.compile("|".join(rf'("{op}"\([^\n]*?\b{name} = )(\[[^\]]*\]|\w+)' for op, name in HOLDERS.items()))
_PROBE = """func.func @f(%v: {type}, %m: memref<{type}>) {{
  %r = memref.atomic_rmw {name} %v, %m[] : ({type}, memref<{type}>) -> {type}
  return
}}"""
_UNKNOWN = 0xFF


class Numbering:
    def __init__(self, run: Callable[[Sequence[str]], list[Outcome]]) -> None:
        """`run` gives the target's generic form of each program, untranslated."""
        self._run = run

    @cached_property
    def _theirs(self) -> dict[int, int]:
        """By our number. The target is asked once, and only if some program has such an op."""
        probes = [_PROBE.format(name=each.name, type="f32" if each.name[-1] == "f" else "i32") for each in COMBINERS]
        found = [re.search(r"kind = (\d+)", outcome.text) for outcome in self._run(probes)]
        return {ours: int(match[1]) for ours, match in enumerate(found) if match}

    def outward(self, programs: Sequence[str]) -> list[str]:
        def theirs(match: re.Match[str]) -> str:
            return str(self._theirs.get(int(match[0], 16), _UNKNOWN))

        return [_translated(program, r"0x\w+", theirs) for program in programs]

    def inward(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        def ours(match: re.Match[str]) -> str:
            return hex(next((mine for mine, other in self._theirs.items() if other == int(match[0])), _UNKNOWN))

        return [outcome._replace(text=_translated(outcome.text, r"\b\d+\b", ours)) for outcome in outcomes]


def _translated(text: str, number: str, translate: Callable[[re.Match[str]], str]) -> str:
    def in_op(match: re.Match[str]) -> str:
        head, numbers = filter(None, match.groups())
        return head + re.sub(number, translate, numbers)

    return _LISTS.sub(in_op, text) if any(op in text for op in HOLDERS) else text
