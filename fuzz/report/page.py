"""One HTML page that needs nothing else."""

import difflib
import json
import re
from importlib import resources

import jinja2
import pygments
from markupsafe import Markup
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name  # pyright: ignore[reportUnknownVariableType]

from ...oracle.ir import ParseError, parse
from ..triage.naming import resemblance
from ..triage.states import ReportState
from . import drawings
from .merge import Entry, Merged


def _highlight(text: str, language: str = "mlir") -> Markup:
    return Markup(pygments.highlight(text, get_lexer_by_name(language), HtmlFormatter[str](nowrap=True)))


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


def page(merged: Merged) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(
        (resources.files(__name__.rpartition(".")[0]) / "page.html").read_text(encoding="utf-8")
    )
    return template.render(
        merged=merged,
        State=ReportState,
        drawings=drawings,
        highlight=_highlight,
        diff=_diff,
        graph=_graph,
        resemblance=resemblance,
        plain=lambda value: json.dumps(value).replace('"', ""),  # pyright: ignore[reportUnknownLambdaType]
        styles=Markup(HtmlFormatter[str](style="friendly").get_style_defs("pre")),  # pyright: ignore[reportUnknownMemberType, reportUnknownArgumentType]
    )
