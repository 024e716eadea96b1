"""Reduces text that we cannot parse: by lines and balanced brackets, and then by tokens."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ...oracle.ir.syntax import STRING
from .subject import halves

TextTest = Callable[[Sequence[str]], str | None]
"""Gives a candidate that still fails, or None if none does."""
Span = tuple[int, int]
Edits = Iterator[Callable[[], str]]

_COMMENT = re.compile(rf"({STRING})|[ \t]*//.*")
_BRACKET = re.compile(rf"{STRING}|->|(?<= )[<>]=|([][<>(){{}}])")
_OPENER = {")": "(", "]": "[", "}": "{", ">": "<"}
_TOKEN = re.compile(rf"[ \t]*(?:{STRING}|->|[%@^#!]?[\w$.]+|\S)")
_VALUE = re.compile(r"%[\w$.-]+")
_OP = re.compile(r'^[ \t]*+(?:%[^=\n]*+=[ \t]*+)?(?:"[^"\n]*+"\(|[a-z_][\w.]*+(?! ?[:=]))', re.MULTILINE)
_MODULE = re.compile(r'^(?:"builtin\.module"|module)', re.MULTILINE)


def without_comments(text: str) -> str:
    return _COMMENT.sub(r"\1", text)


def count_ops(text: str) -> int:
    """The lines that start an op, and the module. Exact for the generic form as it is printed."""
    return len(_OP.findall(text.partition("\n{-#")[0])) + (not _MODULE.search(text))


def reduce_text(text: str, test: TextTest, batch_size: int, deadline: float) -> bool:
    """Whether it reached the fixpoint before the `deadline`, which is on the monotonic clock."""
    tried, level, position = {hash(text)}, 0, 0
    progressed = False
    while level < len(_PASSES):
        batch: dict[str, int] = {}
        wanted = batch_size if len(text) < 20_000 else 1
        for index, edit in enumerate(_PASSES[level](text)):
            if time.monotonic() >= deadline:
                return False
            candidate = _tidy(edit()) if index >= position else ""
            if 0 < len(candidate) < len(text) and hash(candidate) not in tried:
                batch.setdefault(candidate, index)
            if len(batch) == wanted:
                break
        winner = test(list(batch)) if batch else None
        for candidate, index in batch.items():
            tried.add(hash(candidate))
            position = index + (candidate != winner)
            if candidate == winner:
                text, progressed = candidate, True
                break
        if not batch:  # the sweep is over
            level, position, progressed = 0 if progressed else level + 1, 0, False
    return True


def _tidy(text: str) -> str:
    return "".join(f"{line.rstrip()}\n" for line in text.split("\n") if line.strip())


def _cut(text: str, *spans: Span) -> Callable[[], str]:
    ends = [0, *(position for span in spans for position in span), len(text)]
    return lambda: "".join(text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))


def _pairs(text: str) -> list[Span]:
    """Where each bracket opens and closes, outer ones first. A bracket without a partner is passed over."""
    opened: list[int] = []
    pairs: list[Span] = []
    for match in _BRACKET.finditer(text):
        if match[1] in _OPENER:
            if opened and text[opened[-1]] == _OPENER[match[1]]:
                pairs.append((opened.pop(), match.start()))
        elif match[1]:
            opened.append(match.start())
    return sorted(pairs)


def _statements(text: str, span: Span, closers: dict[int, int]) -> list[Span]:
    """The lines within a span. One that opens a bracket reaches to the line that closes it."""
    found: list[Span] = []
    start = position = span[0]
    while position < span[1]:
        position = closers.get(position, position) + 1
        if text[position - 1] == "\n" or position == span[1]:
            found += [(start, position)] * bool(text[start:position].strip())
            start = position
    return found


def _comments(text: str) -> Edits:
    yield lambda: without_comments(text)


def _lines(text: str) -> Edits:
    """Runs of whole statements, in the file and then in each region."""
    pairs = _pairs(text)
    closers = dict(pairs)
    for span in [(0, len(text)), *((start + 1, end) for start, end in pairs if "\n" in text[start:end])]:
        statements = _statements(text, span, closers)
        for part in halves(statements, most=2 * len(statements)):
            yield _cut(text, (part[0][0], part[-1][1]))


def _wrappers(text: str) -> Edits:
    """The lines that open and close a region, without or with its last line, which may be a terminator."""
    for start, end in _pairs(text):
        if text.count("\n", start, end) > 1:
            head = text.rfind("\n", 0, start) + 1, text.index("\n", start)
            last = text.rindex("\n", 0, end)
            for tail in (last, text.rindex("\n", 0, last)):
                yield _cut(text, head, (tail, end + len(text[end:].partition("\n")[0])))


def _definitions(text: str) -> Edits:
    """A line that defines a value, whose uses then take one of its operands."""
    for line in re.finditer(rf"(?m)^[ \t]*({_VALUE.pattern}) *=(.*)", text):
        for operand in dict.fromkeys(_VALUE.findall(line[2])):
            yield partial(_forward, text, line, operand)


def _forward(text: str, line: re.Match[str], operand: str) -> str:
    rest = text[: line.start()] + text[line.end() :]
    return _VALUE.sub(lambda use: operand if use[0] == line[1] else use[0], rest)


def _brackets(text: str) -> Edits:
    for start, end in _pairs(text):
        yield _cut(text, (start, end + 1))
        yield _cut(text, (start + 1, end))


def _tokens(text: str) -> Edits:
    """Runs of a few, such as `, %b: i32` or `%a =`. In a long text, large parts as well."""
    tokens = [match.span() for match in _TOKEN.finditer(text)]
    for part in halves(tokens, smallest=16):
        yield _cut(text, (part[0][0], part[-1][1]))
    for length in (4, 2, 1):
        for first, last in zip(tokens, tokens[length - 1 :], strict=False):
            yield _cut(text, (first[0], last[1]))


_PASSES: list[Callable[[str], Edits]] = [_comments, _lines, _wrappers, _definitions, _brackets, _tokens]
