"""A file's RUN lines, joined and expanded as LLVM's lit does it. Nothing is executed.

`%s`, `%S` and `%t` stay as they are, since a path may hold spaces and quotes. Their other spellings become these.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_DIRECTIVE = re.compile(r"(RUN:|REDEFINE:|DEFINE:|END\.)(.*)")
_NAME = r"%\{[_a-zA-Z][-\w:]*\}"
_PATH = re.compile(r"%/([sSpt])|%\{/?([sSpt]):real\}|%([sSp])(?!\w)")
_TEXT = r"(?:(?!%if |%\}).)*"
_INNERMOST_IF = re.compile(rf"%if ((?:(?!%\{{).)*)%\{{({_TEXT})%\}}(?:\s*%else\s*%\{{({_TEXT})%\}}|(?!\s*%else))")
_MAX_LENGTH = 100_000
PERCENT = "\0"
"""Stands for `%%`, which is no substitution."""


class RunLine(NamedTuple):
    number: int
    text: str
    untaken: str = ""
    """What an `%if` holds for a feature of lit's configuration, of which we have none."""
    problem: str = ""


def run_lines(text: str) -> tuple[RunLine, ...]:
    lines: list[RunLine] = []
    defined = {"%{fs-sep}": "/", "%{pathsep}": ":"}
    for number, keyword, body in _directives(text):
        body = body.replace("%%", PERCENT)
        if keyword != "RUN:":
            name, _, value = body.partition("=")
            defined[name.strip()] = value.strip()
            continue
        try:
            if body.endswith("\\"):
                raise ValueError("it ends in a backslash, and no RUN line continues it")
            taken, untaken = _decide(_expand(body, defined))
            lines.append(RunLine(number, _PATH.sub(_plain_path, taken).strip(), untaken))
        except ValueError as error:
            lines.append(RunLine(number, "", problem=str(error)))
    return tuple(lines)


def _directives(text: str) -> Iterator[tuple[int, str, str]]:
    """A keyword counts wherever it stands. A backslash joins it to the next one, whatever lies between them."""
    first, keyword, body = 0, "", ""
    for number, line in enumerate(text.split("\n") if "RUN:" in text else (), 1):
        found = _DIRECTIVE.search(line)
        if not found or (found[1] == "END." and found[2].strip()):
            continue
        if found[1] == keyword and body.endswith("\\"):
            body = body[:-1] + found[2] if keyword == "RUN:" else f"{body[:-1].rstrip()} {found[2].lstrip()}"
        elif found[1] == "END.":
            break
        else:
            if keyword:
                yield first, keyword, body
            first, keyword, body = number, found[1], found[2]
        body = body.rstrip()
    if keyword:
        yield first, keyword, body


def _expand(text: str, defined: dict[str, str]) -> str:
    for _ in range(len(defined) + 1):
        if sum(len(defined.get(name, "")) for name in re.findall(_NAME, text)) > _MAX_LENGTH:
            break
        expanded = re.sub(_NAME, lambda name: defined.get(name[0], name[0]), text)
        if expanded == text:
            return text
        text = expanded
    raise ValueError("its substitutions expand without end")


def _plain_path(found: re.Match[str]) -> str:
    return "%" + (found[1] or found[2] or found[3]).replace("p", "S")


def _decide(text: str) -> tuple[str, str]:
    untaken = ""
    while found := _INNERMOST_IF.search(text):
        holds = _holds(found[1])
        untaken += "" if holds else f" {found[2]}"
        text = text[: found.start()] + (found[2] if holds else found[3] or "") + text[found.end() :]
    if "%if " in text:
        raise ValueError("an %if lacks its %{ or its %}")
    return text, untaken


def _holds(condition: str) -> bool:
    """With every feature off."""
    left = re.sub(r"(?:[-+=.\w]|\{\{.+?\}\})+", lambda word: "01"[word[0] == "true"], condition)
    left = "".join(left.split())
    steps = (
        (r"!0|\(1\)", "1"),
        (r"!1|\(0\)", "0"),
        ("1&&1", "1"),
        ("[01]&&[01]", "0"),
        (r"(?<![&!])0\|\|0(?!&)", "0"),
        (r"(?<![&!])[01]\|\|[01](?!&)", "1"),
    )
    while step := next((each for each in steps if re.search(each[0], left)), None):
        left = re.sub(*step, left, count=1)
    if left not in ("0", "1"):
        raise ValueError(f"'{condition.strip()}' is no condition")
    return left == "1"
