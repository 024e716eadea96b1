"""Parses MLIR's generic form."""

import re
import sys
from collections.abc import Sequence
from typing import Any

from .aliases import inline_aliases
from .core import NO_ATTRIBUTES, Attributes, Block, Op, Region, Value
from .module import MODULE, Module
from .syntax import ParseError, scan_dictionary, scan_function_type, scan_list, scan_type, skip_space

MAX_NESTING = 500
"""Regions within regions. Only this depth is ever recursed over, at up to ten frames a level."""
sys.setrecursionlimit(max(sys.getrecursionlimit(), 40 * MAX_NESTING))

_ID = r"[\w$.-]++"
_SKIP = r"\s*+(?://[^\n]*+\s*+)*+"
_OP = re.compile(
    rf'{_SKIP}(?:(%{_ID})([:,][^="\n]*[^="\s])?+ *+=\s*+)?+"([^"\\\n]*+(?:\\.[^"\\\n]*+)*+)"'  # results, name
    r"\(([^()]*+)\)(?: *+\[([^][]*+)\])?(?=([^\n]*+))"  # operands, successors, the rest of the line
)
_REGIONS = re.compile(rf"{_SKIP}\({_SKIP}\{{")
_REGION_END = re.compile(rf"{_SKIP}\}}{_SKIP}(?:\)|(,){_SKIP}\{{)")
_RESULT = re.compile(rf"\s*(%{_ID})(?::([1-9][0-9]{{0,5}}))?\s*")
_LABEL = re.compile(rf"{_SKIP}(\^{_ID})")
_ARGUMENT = re.compile(rf"(%{_ID})\s*:\s*")


_Tail = tuple[Attributes, Attributes, int, list[str], str]
"""All that an op says after its successors, regions aside: properties, attributes, the number of
operands, the result types and the location."""

# Most lines end like one seen before, and scanning brackets is the slow part of parsing.
_TAILS: dict[str, _Tail] = {}
_CACHE = "linalg.memoized_indexing_maps"
"""MLIR adds it to an op and trusts it from then on, so it must not outlive an edit."""
_OPENINGS: dict[str, Attributes] = {}  # the properties, by the rest of a line that ends in `({`
_LONGEST_REMEMBERED = 400
_SIMPLE_ARGUMENT = re.compile(rf"(%{_ID}): ([a-z]\w*+(?:<[\w?]++>)?)")
_SIMPLE_BLOCK = re.compile(rf"\^{_ID}(?:\((?:{_SIMPLE_ARGUMENT.pattern}(?:, |(?=\))))+\))?:")


def parse(text: str) -> Module:
    """Parse a file. Top-level ops other than a single module are wrapped in one, as MLIR does."""
    text, aliases = inline_aliases(text)
    parser = _Parser(text)
    body = Block()
    parser.ops(body, {}, [])
    parser.position = skip_space(text, parser.position)
    resources = text[parser.position :].strip()
    if resources and not (resources.startswith("{-#") and resources.endswith("#-}")):
        raise parser.error("expected an op in generic form")
    if parser.pending:
        raise ParseError(f"{next(iter(parser.pending))} is used but never defined")
    if any(op.successors for op in body.ops):
        raise ParseError("a top-level op has successors")
    single = len(body.ops) == 1 and body.ops[0].name == MODULE
    root = body.ops[0] if single else Module.of(body.ops).op
    if len(root.regions) != 1 or len(root.regions[0].blocks) != 1:
        raise ParseError("a module has exactly one block")
    root.block = None
    return Module(root, aliases, resources)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position: int = 0
        self.depth = 0
        self.values: dict[str, Value] = {}
        self.pending: dict[str, Value] = {}  # used, and not defined yet

    def error(self, problem: str) -> ParseError:
        return ParseError(problem, self.text, self.position)

    def peek(self, token: str) -> bool:
        self.position = skip_space(self.text, self.position)
        return self.text.startswith(token, self.position)

    def expect(self, token: str) -> None:
        if not self.peek(token):
            raise self.error(f"expected {token!r}")
        self.position += len(token)

    def ops(self, block: Block, labels: dict[str, Block], defined: list[str]) -> None:
        """Parse ops into `block` for as long as there are any."""
        text, values, pending, position = self.text, self.values, self.pending, self.position
        while match := _OP.match(text, position):
            results, further, name, used, targets, rest = match.groups()
            position = match.end()
            operands: list[Value] = []
            if used:
                for each in used.split(", "):
                    if each in values:
                        operands.append(values[each])
                    else:
                        operands += map(self.forward, each.split(","))
            regions: Sequence[Region] = ()
            if tail := _TAILS.get(rest):
                position += len(rest)
            else:
                self.position = position
                regions, tail = self.rest_of_op(rest)
                position = self.position
            props, attrs, operand_count, result_types, loc = tail
            self.position = position
            if operand_count != len(operands):
                raise self.error(f"{name} has {len(operands)} operands and {operand_count} types")
            op = Op(name, operands, result_types, props, regions, (), attrs, loc)
            if targets:
                op.successors = [self.labelled(labels, label.strip()) for label in targets.split(",")]
            if results and not further and len(result_types) == 1 and not pending and results not in values:
                values[results] = op.results[0]
                defined.append(results)
            elif results:
                names = self.result_names(results + (further or ""))
                if len(names) != len(op.results):
                    raise self.error(f"{name} names {len(names)} results and has {len(op.results)}")
                op.results = [self.define(*pair) for pair in zip(names, op.results, strict=True)]
                defined += names
            op.block = block
            block.ops.append(op)

    def rest_of_op(self, line: str) -> tuple[Sequence[Region], _Tail]:
        """From after the successors, where `line` begins."""
        end, props = self.position + len(line), _OPENINGS.get(line)
        if props is not None:
            self.position = end
        else:
            props = self.properties()
            if not (opening := _REGIONS.match(self.text, self.position)):
                tail = self.tail(props)
                if self.position == end:
                    _remember(_TAILS, line, tail)
                return (), tail
            self.position = opening.end()
            if self.position == end:
                _remember(_OPENINGS, line, props)
        regions = [self.region()]
        while closing := _REGION_END.match(self.text, self.position):
            self.position = closing.end()
            if not closing[1]:
                return regions, self.tail(props)
            regions.append(self.region())
        self.position = skip_space(self.text, self.position)
        raise self.error("expected an op in generic form, or the end of a region")

    def properties(self) -> Attributes:
        if not self.peek("<"):
            return NO_ATTRIBUTES
        start = self.position
        if self.text.startswith("{", start + 1):
            props, self.position = scan_dictionary(self.text, start + 1)
            self.expect(">")
            return props
        self.position = scan_list(self.text, start)[1]  # an unregistered op's can be any attribute
        return {"": self.text[start + 1 : self.position - 1]}

    def tail(self, props: Attributes) -> _Tail:
        """From after the properties and regions."""
        text, start, attrs = self.text, self.position, NO_ATTRIBUTES
        line = text[start : start + _LONGEST_REMEMBERED].partition("\n")[0]
        if (known := _TAILS.get(line)) and not known[0]:
            self.position += len(line)
            return props, *known[1:]
        if self.peek("{"):
            attrs, self.position = scan_dictionary(text, self.position)
            attrs = {name: value for name, value in attrs.items() if name != _CACHE} if _CACHE in attrs else attrs
        self.expect(":")
        inputs, results, self.position = scan_function_type(text, skip_space(text, self.position))
        loc, self.position = _scan_location(text, self.position)
        types = list(map(sys.intern, results))
        if self.position == start + len(line):
            _remember(_TAILS, line, (NO_ATTRIBUTES, attrs, len(inputs), types, loc))
        return props, attrs, len(inputs), types, loc

    def region(self) -> Region:
        """What stands between the braces."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(f"regions nest deeper than the limit of {MAX_NESTING}")
        region = Region()
        labels: dict[str, Block] = {}
        defined: list[str] = []
        self.position = skip_space(self.text, self.position)
        if not self.text.startswith(("^", "}"), self.position):
            self.ops(region.append(Block()), labels, defined)
        while label := _LABEL.match(self.text, self.position):
            self.position = label.start(1)
            block = self.labelled(labels, label[1])
            if block.region:
                raise self.error(f"{label[1]} is defined twice")
            if simple := _SIMPLE_BLOCK.match(self.text, self.position):
                for name, type in _SIMPLE_ARGUMENT.findall(simple[0]):
                    block.args.append(self.define(name, Value(type, block)))
                    defined.append(name)
                self.position = simple.end()
            else:
                self.position = label.end()
                if self.peek("("):
                    self.arguments(block, defined)
                self.expect(":")
            self.ops(region.append(block), labels, defined)
        for name, block in labels.items():
            if not block.region:
                raise self.error(f"{name} is branched to but never defined")
        for name in defined:
            del self.values[name]
        self.depth -= 1
        return region

    def arguments(self, block: Block, defined: list[str]) -> None:
        items, end = scan_list(self.text, self.position)
        locs: dict[int, str] = {}
        for index, item in enumerate(items):
            name = _ARGUMENT.match(item)
            if not name:
                raise self.error("expected a block argument")
            type_end = scan_type(item, name.end())
            loc, item_end = _scan_location(item, type_end)
            if item_end != len(item):
                raise self.error("expected ',' or ')' after a block argument")
            if loc:
                locs[index] = loc
            block.args.append(self.define(name[1], Value(sys.intern(item[name.end() : type_end]), block)))
            defined.append(name[1])
        block.arg_locs = locs or None
        self.position = end

    def labelled(self, labels: dict[str, Block], label: str) -> Block:
        return labels.get(label) or labels.setdefault(label, Block())

    def result_names(self, text: str) -> list[str]:
        names: list[str] = []
        for item in text.split(","):
            match = _RESULT.fullmatch(item)
            if not match:
                raise self.error("expected a result name")
            names += [match[1], *(f"{match[1]}#{i}" for i in range(1, int(match[2] or 1)))]
        return names

    def forward(self, name: str) -> Value:
        """The value of a name that is spelled unusually, or is defined further down."""
        name = name.strip().removesuffix("#0")
        return self.values.get(name) or self.pending.get(name) or self.pending.setdefault(name, Value(""))

    def define(self, name: str, value: Value) -> Value:
        if name in self.values:
            raise self.error(f"{name} is defined twice")
        if self.pending and (early := self.pending.pop(name, None)):
            early.type, early.owner, value = value.type, value.owner, early
        self.values[name] = value
        return value


def _remember(cache: dict[str, Any], line: str, value: object) -> None:
    if len(cache) > 16_000:
        cache.clear()
    if len(line) < _LONGEST_REMEMBERED:
        cache[line] = value


def _scan_location(text: str, position: int) -> tuple[str, int]:
    start = skip_space(text, position)
    if not text.startswith("loc(", start):
        return "", position
    end = scan_list(text, start + 3)[1]
    return text[start:end], end
