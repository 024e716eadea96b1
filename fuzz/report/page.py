"""One HTML page that needs nothing else."""

import difflib
import json
import re
from functools import cache
from importlib import resources
from typing import Any

import jinja2
import pygments
from markupsafe import Markup
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name  # pyright: ignore[reportUnknownVariableType]

from ...oracle.ir import ParseError, parse
from ..checks.tally import Tally
from ..passes.pipeline import parse_pipeline
from ..triage.naming import resemblance
from ..wording.results import Results, results_of
from . import drawings
from .entries import Entry
from .merge import Merged


@cache
def _tools(language: str) -> tuple[Lexer, HtmlFormatter[str]]:
    return get_lexer_by_name(language), HtmlFormatter[str](nowrap=True)


def _highlight(text: str, language: str = "mlir") -> Markup:
    return Markup(pygments.highlight(text, *_tools(language)))


def _diff(entry: Entry) -> str:
    """Around the guilty rewrite, or else around the whole pass."""
    before, after = re.sub(r"(?m)^//.*\n", "", entry.bug.read("repro.mlir")), entry.bug.read("output.mlir")
    if rewrite := entry.bug.fields.get("rewrite"):
        before, after = rewrite["before"], rewrite["after"] or ""
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), "before", "after", n=50, lineterm="")
    return "\n".join(line for line in lines if not line.startswith("@@")) if after else ""


def _graph(entry: Entry) -> drawings.Graph | None:
    try:
        return drawings.graph_of(parse(entry.bug.read("generic.mlir")))
    except ParseError:  # the user may have edited it
        return None


def _passes(entry: Entry) -> str:
    """The guilty one, where that is known."""
    fields = entry.bug.fields
    named = fields.get("culprit") and fields["culprit"]["pass"]
    return named or ",".join(each.name for each in parse_pipeline(fields["pipeline"])) or "(no pass)"


def _results(entry: Entry) -> Results | None:
    fields = entry.bug.fields
    return results_of(fields["witness"], fields["message"]) if "expected" in (fields["witness"] or {}) else None


def _judged(tally: Tally) -> str:
    """A check that looks for no wrong code has no share, and the first release did not count it."""
    return f"{tally.judged / tally.ran:.1%}" if tally.judged or 2 * tally.unsettled > tally.ran else "-"


def _styles(name: str) -> Markup:
    formatter: Any = HtmlFormatter[str](style=name)
    return Markup("\n".join(formatter.get_token_style_defs("pre")))


def page(merged: Merged) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(
        (resources.files(__name__.rpartition(".")[0]) / "page.html").read_text(encoding="utf-8")
    )
    return template.render(
        merged=merged,
        passes=_passes,
        results=_results,
        judged=_judged,
        drawings=drawings,
        highlight=_highlight,
        diff=_diff,
        graph=_graph,
        resemblance=resemblance,
        plain=lambda value: json.dumps(value).replace('"', ""),  # pyright: ignore[reportUnknownLambdaType]
        styles=_styles,
    )
