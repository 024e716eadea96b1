"""Pass pipelines, as flat lists of passes that each know where they are nested."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..errors import UserError
from ..inputs.commands import Flow, Invocation, is_opt
from ..inputs.lit import RunLine, run_lines
from ..inputs.options import Flag, Help

MODULE = "builtin.module"
_AROUND_A_COMMAND = re.compile(r"^(`+(\w*\n)?)?((\(\S+\) )?(\[[^]]*\]|\w\S*)?([$%#\u276f]|>+|//) )?|`+$")
"""A prompt, or Markdown's quotes."""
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


def parse_pipeline(text: str, help: Help | None = None) -> Pipeline:
    """From `cse,canonicalize`, from `builtin.module(...)`, or from `mlir-opt`'s flags or a whole command."""
    help = help or Help()
    command = pasted_command(text, help)
    if not command:
        return _listed(text)
    passes = from_flags((flag for each in command.chain() for flag in each.flags), help)
    if not passes and not text.lstrip().startswith("-"):
        raise UserError(f"the pipeline {text!r} names no pass. Try: --pipeline cse")
    return passes


def pasted_lines(text: str) -> tuple[RunLine, ...]:
    """Nothing for a plain list of passes."""
    bare = re.sub(r"\{.*\}", "{}", text, flags=re.DOTALL).split()
    if not any(word.lstrip("\"'").startswith("-") for word in bare) and not (bare[1:] and is_opt(bare[0])):
        return run_lines(text)
    joined = re.sub(r"\\[ \t]*\r?\n(> )?|\\ +(?=-)", "", text.strip())
    return run_lines(text) or (RunLine(1, _AROUND_A_COMMAND.sub("", joined)),)


def pasted_command(text: str, help: Help) -> Invocation | None:
    lines = pasted_lines(text)
    if not lines:
        return None
    flow = Flow(help, None).follow(lines)
    if flow.skipped:
        raise UserError(f"cannot read the pipeline {text!r}: {flow.skipped[0].detail}")
    if len(flow.ends) != 1:
        raise UserError(f"the pipeline {text!r} holds {len(flow.ends)} mlir-opt commands of their own. Give one")
    for word in (word for each in flow.ends[0].chain() for word in (flow.tool, *each.strays)):
        if word and help.has_pass(re.split("[,{]", word)[0]):
            raise UserError(f"the pipeline {text!r} mixes flags with the bare pass '{word}'. Write: --{word}")
    return flow.ends[0]


def from_flags(flags: Iterable[Flag], help: Help) -> Pipeline:
    passes: list[Pass] = []
    for name, value in flags:
        if name in ("pass-pipeline", "p"):
            passes += _listed(value) if value else ()
        elif not help.is_option(name):
            passes.append(Pass(name, value or ""))
    return tuple(passes)


def _listed(text: str) -> Pipeline:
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
