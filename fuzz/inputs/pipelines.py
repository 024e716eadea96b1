"""Pipelines as users give them: in textual form, as `mlir-opt`'s flags, or as a pasted command."""

import re
from collections.abc import Iterable

from ..errors import UserError
from ..passes.pipeline import Pass, Pipeline, parse_pipeline
from ..targets.runner import is_runner
from .commands import Flow, Invocation, is_opt
from .lit import RunLine, run_lines
from .options import Flag, Help

_AROUND_A_COMMAND = re.compile(r"^(`+(\w*\n)?)?((\(\S+\) )?(\[[^]]*\]|\w\S*)?([$%#\u276f]|>+|//) )?|`+$")
"""A prompt, or Markdown's quotes."""
_LINE_BREAK = re.compile(r"""'[^']*'|"[^"]*"|[|&;]\s*|\n\s*(?P<line>[^\n'"|&;]*)""")
_WRAPPER = re.compile(r"timeout|time|env|\d+s?|\w+=.*")


def read_pipeline(text: str, help: Help | None = None) -> Pipeline:
    help = help or Help()
    command = pasted_command(text, help)
    if not command:
        return parse_pipeline(text)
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
    return run_lines(text) or (RunLine(1, _AROUND_A_COMMAND.sub("", _LINE_BREAK.sub(_ended, joined))),)


def _ended(found: re.Match[str]) -> str:
    """A line goes on with the command before it, unless it starts a tool of its own."""
    line = _AROUND_A_COMMAND.sub("", found["line"] or "")
    tool = next((word for word in line.split() if not _WRAPPER.fullmatch(word)), "")
    return f" ; {line}" if is_opt(tool) or is_runner(tool) else found[0]


def pasted_command(text: str, help: Help) -> Invocation | None:
    commands = pasted_commands(text, help)
    if len(commands) > 1:
        raise _not_one(text, len(commands))
    return next(iter(commands), None)


def _not_one(text: str, count: int) -> UserError:
    return UserError(f"the pipeline {text!r} holds {count} mlir-opt commands of their own. Give one")


def pasted_commands(text: str, help: Help) -> list[Invocation]:
    """Several only if each ends in a runner, as in a report of two pipelines that print different things."""
    lines = pasted_lines(text)
    if not lines:
        return []
    flow = Flow(help, None).follow(lines)
    if flow.skipped:
        raise UserError(f"cannot read the pipeline {text!r}: {flow.skipped[0].detail}")
    if len(flow.ends) != 1 and not (flow.ends and all(end.launches for end in flow.ends)):
        raise _not_one(text, len(flow.ends))
    for word in (word for end in flow.ends for each in end.chain() for word in (flow.tool, *each.strays)):
        if word and help.has_pass(re.split("[,{]", word)[0]):
            raise UserError(f"the pipeline {text!r} mixes flags with the bare pass '{word}'. Write: --{word}")
    return flow.ends


def from_flags(flags: Iterable[Flag], help: Help) -> Pipeline:
    passes: list[Pass] = []
    for name, value in flags:
        if name in ("pass-pipeline", "p"):
            passes += parse_pipeline(value) if value else ()
        elif not help.is_option(name):
            passes.append(Pass(name, value or ""))
    return tuple(passes)
