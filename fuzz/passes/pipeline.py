"""Pass pipelines, as flat lists of passes that each know where they are nested."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import UserError

MODULE = "builtin.module"
_NAME = re.compile(r"\s*([\w.$-]+)\s*")


class Pass(NamedTuple):
    name: str
    options: str = ""
    nesting: tuple[str, ...] | None = None
    """The anchors below the top-level module. None until a target has said where the pass belongs."""

    def __str__(self) -> str:
        return f"{self.name}{{{self.options}}}" if self.options else self.name

    def option_list(self) -> list[str]:
        return re.findall(r"""(?:[^\s{"']|\{(?:[^{}]|\{[^{}]*\})*\}|"[^"]*"|'[^']*')+""", self.options)


Pipeline = tuple[Pass, ...]


def without(pipeline: Pipeline, position: int) -> Pipeline:
    return pipeline[:position] + pipeline[position + 1 :]


def pipeline_text(pipeline: Pipeline) -> str:
    text = f"{MODULE}("
    opened: list[str] = []
    for each in pipeline:
        wanted = list(each.nesting or ())
        while opened != wanted[: len(opened)]:
            text += ")"
            opened.pop()
        text += "" if text.endswith("(") else ","
        text += "".join(f"{anchor}(" for anchor in wanted[len(opened) :]) + str(each)
        opened = wanted
    return text + ")" * (len(opened) + 1)


def parse_pipeline(text: str) -> Pipeline:
    """From `cse,canonicalize` or `builtin.module(...)`."""
    text = text.strip()
    if not text:
        raise UserError("the pipeline is empty. Try: --pipeline cse")
    passes = tuple(_passes(text))
    anchored = re.match(rf"({re.escape(MODULE)}|any)\s*\(", text)
    if anchored and all(each.nesting and each.nesting[0] == anchored[1] for each in passes):
        return tuple(each._replace(nesting=(each.nesting or ())[1:]) for each in passes)
    return tuple(each._replace(nesting=each.nesting or None) for each in passes)


def _passes(text: str) -> Iterator[Pass]:
    def malformed(problem: str) -> UserError:
        return UserError(f"cannot read the pipeline {text!r}: {problem}")

    nesting: list[str] = []
    position = 0
    while position < len(text):
        if text[position] == ")":
            if not nesting:
                raise malformed("a ')' closes nothing")
            nesting.pop()
        if text[position] in "), \t\r\n":
            position += 1
            continue
        name = _NAME.match(text, position)
        if not name:
            raise malformed(f"expected a pass at {text[position:]!r}")
        position = start = name.end()
        if text.startswith("(", position):
            nesting.append(name[1])
            position += 1
            continue
        if text.startswith("{", position):
            depth = 0
            for token in re.compile(r""""[^"]*"|'[^']*'|[{}]""").finditer(text, position):
                depth += {"{": 1, "}": -1}.get(token[0], 0)
                if not depth:
                    position = token.end()
                    break
            else:
                raise malformed("a '{' is never closed")
        yield Pass(name[1], text[start + 1 : position - 1].strip() if position > start else "", tuple(nesting))
    if nesting:
        raise malformed("a '(' is never closed")
