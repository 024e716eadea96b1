"""The pytest plugin. pytest loads it into every run, so it imports nothing of ours until it is used."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from .inputs.sources import Chunk
    from .targets import Target

_TARGET = pytest.StashKey["Target"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("mlirfuzz")
    group.addoption("--mlir-target", metavar="T", help="The MLIR to test, as for mlirfuzz --target.")
    group.addoption("--mlir-target-arg", metavar="ARG", action="append", default=[], help="Passed to the target.")
    group.addoption("--mlir-plugin", metavar="FILE", action="append", default=[], help="Declares your ops.")
    group.addoption("--mlir-reproducers", action="store_true", help="Collect each chunk of each .mlir file as a test.")


def pytest_configure(config: pytest.Config) -> None:
    if config.option.mlir_plugin:
        from .api import UserError, load_plugins

        try:
            load_plugins(config.option.mlir_plugin)
        except UserError as error:
            raise pytest.UsageError(str(error)) from None


def _target(config: pytest.Config) -> Target:
    if _TARGET not in config.stash:
        from .api import UserError, open_target

        try:
            config.stash[_TARGET] = open_target(config.option.mlir_target, args=config.option.mlir_target_arg)
        except UserError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        config.add_cleanup(config.stash[_TARGET].close)
    return config.stash[_TARGET]


@pytest.fixture(scope="session")
def mlir_target(pytestconfig: pytest.Config) -> Target:
    """The MLIR that `--mlir-target` names, or the default one."""
    return _target(pytestconfig)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """A property in which nothing was judged fails, and a slow one shows that it is alive."""
    if f"{__package__}.api" not in sys.modules or not hasattr(getattr(item, "obj", None), "is_hypothesis_test"):
        return (yield)
    from .checks.properties import watching

    def say(text: str) -> None:
        capture: Any = item.config.pluginmanager.getplugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else contextlib.nullcontext():
            print(f"\n{item.nodeid}: {text}", file=sys.stderr, flush=True)

    with watching(say) as tally:
        yield
    if tally.ran and tally.unsettled == tally.ran:
        advice = "To test only for crashes and invalid IR, pass checks=['verify']"
        pytest.fail(f"nothing was judged in {tally.ran:,} checks: {tally.chief_obstacle()}.\n{advice}", pytrace=False)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not parent.config.option.mlir_reproducers or file_path.suffix != ".mlir":
        return None
    from .inputs.sources import is_by_product

    if is_by_product(file_path):
        return None
    return ReproducerFile.from_parent(parent, path=file_path)  # pyright: ignore[reportUnknownMemberType]


class ReproducerFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from .errors import UserError
        from .inputs.sources import read_chunks

        try:
            chunks = read_chunks(str(self.path), _target(self.config))
        except UserError as error:
            raise self.CollectError(str(error)) from None
        for chunk in chunks:
            yield Reproducer.from_parent(self, name=f"line{chunk.line}", chunk=chunk)  # pyright: ignore[reportUnknownMemberType]


class Reproducer(pytest.Item):
    """Passes once its bug is fixed."""

    def __init__(self, *, chunk: Chunk, **others: Any) -> None:
        super().__init__(**others)  # pyright: ignore[reportUnknownMemberType]
        self.chunk = chunk

    def runtest(self) -> None:
        from .checks.inspection import Request, inspect
        from .errors import UserError
        from .wording.reasons import words

        try:
            reports = [each.report for each in inspect(_target(self.config), self.chunk, Request())]
        except UserError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        for finding in (finding for report in reports for finding in report.findings):
            pytest.fail(f"{finding.kind}: {finding.message}\n\n{self.chunk.text}", pytrace=False)
        for reason in (reason for report in reports for reason in report.inconclusive):
            pytest.skip(f"inconclusive: {words(reason)}")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.chunk.line - 1, self.chunk.place
