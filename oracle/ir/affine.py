"""Affine maps and integer sets, parsed into trees."""

import re
from collections.abc import Iterator, Mapping, Sequence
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
DIVISIONS = ("mod", "floordiv", "ceildiv")


class AffineMap(NamedTuple):
    inputs: int
    dimensions: int
    """The inputs after these are symbols."""
    results: tuple[Expr, ...]
    equalities: tuple[bool, ...] = ()
    """For a set, per result: whether it must be zero rather than non-negative."""

    def __str__(self) -> str:
        names = [f"d{i}" for i in range(self.dimensions)] + [f"s{i}" for i in range(self.inputs - self.dimensions)]
        head = f"({', '.join(names[: self.dimensions])})"
        head += f"[{', '.join(names[self.dimensions :])}]" if self.inputs > self.dimensions else ""
        items = [_text(expr, names) for expr in self.results]
        if not self.equalities:
            return f"affine_map<{head} -> ({', '.join(items)})>"
        tests = [f"{item} {'==' if is_zero else '>='} 0" for item, is_zero in zip(items, self.equalities, strict=True)]
        return f"affine_set<{head} : ({', '.join(tests)})>"


def _text(expr: Expr, names: Sequence[str]) -> str:
    if not isinstance(expr, Binary):
        return str(expr) if isinstance(expr, int) else names[expr.position]
    operator, left, right = expr
    first, second = _text(left, names), _text(right, names)
    if isinstance(left, Binary) and operator != "+":
        first = f"({first})"
    if isinstance(right, Binary) and (operator != "+" or right.operator == "+"):
        second = f"({second})"
    return f"{first} {operator} {second}"


def operate(operator: str, a: int, b: int) -> int:
    """A divisor must be positive."""
    if operator in "+*":
        return a + b if operator == "+" else a * b
    return a % b if operator == "mod" else a // b if operator == "floordiv" else -(-a // b)


def evaluate(expr: Expr, inputs: Sequence[int]) -> int:
    if isinstance(expr, Binary):
        return operate(expr.operator, evaluate(expr.left, inputs), evaluate(expr.right, inputs))
    return expr if isinstance(expr, int) else inputs[expr.position]


def parts(expr: Expr) -> Iterator[Expr]:
    """Itself, and all that it is made of."""
    yield expr
    if isinstance(expr, Binary):
        yield from parts(expr.left)
        yield from parts(expr.right)


def substitute(expr: Expr, new: Mapping[Expr, Expr]) -> Expr:
    if expr in new:
        return new[expr]
    if isinstance(expr, Binary):
        return Binary(expr.operator, substitute(expr.left, new), substitute(expr.right, new))
    return expr


def divides(expr: Expr) -> bool:
    return any(isinstance(part, Binary) and part.operator in DIVISIONS for part in parts(expr))


def is_map(attribute: str) -> bool:
    """Or a set."""
    return attribute.startswith(("affine_map<", "affine_set<"))


@lru_cache(maxsize=4096)
def affine_map(text: str) -> AffineMap:
    """Parse `affine_map<...>` or `affine_set<...>` as MLIR prints them."""
    match = re.fullmatch(r"affine_\w+<\((.*?)\)(?:\[(.*?)\])? (->|:) \((.*)\)>", text)
    if not match:
        raise ParseError(f"not an affine map or set: {text[:60]}")
    dimensions, symbols = (re.findall(r"\w+", group or "") for group in (match[1], match[2]))
    names, items = dimensions + symbols, [item for item in match[4].split(", ") if item]
    results = tuple(_Reader(re.sub(r" [>=]= 0$", "", item), names).sum() for item in items)
    equalities = tuple(item.endswith("== 0") for item in items) if match[3] == ":" else ()
    return AffineMap(len(names), len(dimensions), results, equalities)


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
