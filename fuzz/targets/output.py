"""What is MLIR's in the streams of a program that a wrapper, or a pass, also writes to."""

import re

from ..passes.pipeline import Pass

OPENING = '"builtin.module"() ({\n'
# This pass writes to standard error at once, which shows how far a batch got before it crashed or hung.
PROGRESS_PASS = Pass("print-op-stats", "", ())
PROGRESS_TEXT = "Operations encountered:"
PROGRESS_REPORT = re.compile(rf"{PROGRESS_TEXT}\n(?:-+\n)?(?: .* , \d+\n)*")
_START = re.compile(r'^(?:[#!][\w.$-]+ = |"builtin\.module"\(|module (?:@.*|attributes .*)?\{$)', re.MULTILINE)
# The module's last line, in either syntax, and the locations and resources that may follow it.
_END = re.compile(r"\n\}(?:\).* : \(\) -> \(\))?(?: loc\(.*\))?\n(?:\n|#\w+ = .*\n|\{-#\n(?: .*\n|\n)*#-\}\n)*")


def module_in(text: str) -> str:
    """The printed module without what stands around it, or "" if there is none or it is cut off."""
    start, end = _START.search(text), _END.match(text, max(text.rfind("\n}"), 0))
    if not start or not end or text.startswith(("{-#", "#loc"), end.end()):
        return ""
    return text[start.start() : end.end()]


def begins_module(text: str) -> bool:
    return bool(_START.search(text))


def lines_of(log: str) -> list[str]:
    """Without their numbers, in which a wrapper's lines differ from one start to the next."""
    return re.sub(r"\d+", "0", log).split("\n")


def without(chatter: frozenset[str], log: str) -> str:
    if not chatter:
        return log
    return "\n".join(line for line, form in zip(log.split("\n"), lines_of(log), strict=True) if form not in chatter)
