"""Affine maps and integer sets, parsed into trees."""

import re
from functools import lru_cache
from typing import NamedTuple

from .syntax import ParseError


class Input(NamedTuple):
    """A dimension or a symbol, by its position among the operands."""

    position: int


class Binary(NamedTuple):
    operator: str
    """One of + * mod floordiv ceildiv."""
    left: "Expr"
    right: "Expr"


Expr = int | Input | Binary


class AffineMap(NamedTuple):
    inputs: int
    results: tuple[Expr, ...]
    equalities: tuple[bool, ...]
    """For a set, per result: whether it must be zero rather than non-negative."""


@lru_cache(maxsize=4096)
def affine_map(text: str) -> AffineMap:
    """Parse `affine_map<...>` or `affine_set<...>` as MLIR prints them."""
    match = re.fullmatch(r"affine_\w+<\((.*?)\)(?:\[(.*?)\])? (?:->|:) \((.*)\)>", text)
    if not match:
        raise ParseError(f"not an affine map or set: {text[:60]}")
    names = re.findall(r"\w+", f"{match[1]} {match[2] or ''}")
    items = [item for item in match[3].split(", ") if item]
    results = [_Reader(re.sub(r" [>=]= 0$", "", item), names).sum() for item in items]
    return AffineMap(len(names), tuple(results), tuple(item.endswith("== 0") for item in items))


class _Reader:
    def __init__(self, text: str, names: list[str]) -> None:
        self.tokens = ["", *reversed(re.findall(r"\w+|\S", text))]
        self.names = names

    def sum(self) -> Expr:
        total = self.product()
        while self.tokens[-1] in ("+", "-"):
            sign, term = self.tokens.pop(), self.product()
            total = Binary("+", total, term if sign == "+" else _negate(term))
        return total

    def product(self) -> Expr:
        total = self.atom()
        while self.tokens[-1] in ("*", "mod", "floordiv", "ceildiv"):
            total = Binary(self.tokens.pop(), total, self.atom())
        return total

    def atom(self) -> Expr:
        token = self.tokens.pop()
        if token == "-":
            return _negate(self.atom())
        if token == "(":
            inner = self.sum()
            self.tokens.pop()
            return inner
        return int(token) if token.isdigit() else Input(self.names.index(token))


def _negate(expr: Expr) -> Expr:
    return -expr if isinstance(expr, int) else Binary("*", expr, -1)
