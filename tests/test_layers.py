"""Holds the source to the layout in docs/architecture.md. Every import counts, even a late one or one for types."""

import ast
import graphlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    "corpus",
    *(f"oracle/{name}" for name in ("ir", "execution", "dialects", "analysis", "models", "listener")),
    "oracle",
    *(f"generators/{name}" for name in ("core", "kinds", "builders", "mutation")),
    "generators",
    "fuzz/errors.py",
    *(f"fuzz/{name}" for name in ("system", "passes", "targets", "inputs", "wording", "checks", "reduce")),
    *(f"fuzz/{name}" for name in ("triage", "search", "campaign", "report", "cli")),
    "fuzz",
]
"""From the bottom up. A file imports from its own layer and from those below."""
SOURCES = sorted(p.relative_to(ROOT) for top in ("oracle", "generators", "fuzz") for p in (ROOT / top).rglob("*.py"))


def layer(path):
    """A folder that is not listed has none."""
    return LAYERS.index(str(path) if str(path) in LAYERS else "/".join(path.parent.parts[:2]))


def file_of(module):
    return next((path for path in (module.with_suffix(".py"), module / "__init__.py") if (ROOT / path).is_file()), None)


def imports(path, text=None):
    found = set()
    for node in ast.walk(ast.parse(text or (ROOT / path).read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
            assert not any(name.startswith("mlirfuzz") for name in names), f"{path} has an absolute import"
        if isinstance(node, ast.ImportFrom) and node.level:
            module = Path(*path.parts[: -node.level], *(node.module or "").split("."))
            found |= {file_of(module / alias.name) or file_of(module) for alias in node.names}
    return found


def test_an_import_is_seen_wherever_it_stands():
    text = "def f():\n    if TYPE_CHECKING:\n        from ...fuzz import api\n        from .core import Op"
    assert imports(Path("oracle/ir/types.py"), text) == {Path("fuzz/api.py"), Path("oracle/ir/core.py")}


def test_no_file_imports_from_a_layer_above_it():
    assert [f"{path} -> {other}" for path in SOURCES for other in imports(path) if layer(other) > layer(path)] == []


def test_there_is_no_import_circle():
    try:
        graphlib.TopologicalSorter({path: imports(path) for path in SOURCES}).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" <- ".join(map(str, error.args[1])))


def test_fuzz_has_at_most_five_loose_files():
    assert len([path for path in (ROOT / "fuzz").iterdir() if path.is_file()]) <= 5


def test_every_package_is_installed():
    listed = (ROOT / "pyproject.toml").read_text()
    assert [path for path in SOURCES if f'"mlirfuzz.{".".join(path.parent.parts)}"' not in listed] == []
