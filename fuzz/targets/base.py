"""What every target can do, however it reaches its MLIR."""

import contextlib
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from ...oracle.execution.registry import dialect_of
from ...oracle.models.versions import VARIANTS
from ..errors import UserError
from ..passes.pipeline import Pass, Pipeline, pipeline_text

EMPTY_MODULE = '"builtin.module"() ({\n^bb0:\n}) : () -> ()\n'
TRACE_PREFIX = "@mlirfuzz "
"""Starts each line that the probe adds to the diagnostics."""
Status = Literal["ok", "rejected", "refused", "invalid-ir", "crash", "hang", "lost"]
ERROR = re.compile(
    r"(?:<stdin>:[:\d]*(?: offset [:\d]+)?|<unknown>:0:|^[^\s:]*[^\s:\d]:\d+:\d+:|^loc\(.*\):) error: *(\S.*)",
    re.MULTILINE,
)
"""An error as MLIR prints it, which is after its location."""


class Unusable(UserError):
    """The target does not work, or has stopped working, whatever its input."""


class Outcome(NamedTuple):
    status: Status
    """`rejected`: the input does not parse or verify. `refused`: a pass declined it.
    `lost`: a wrapper failed or the process was killed, each time, so there is no word from MLIR."""
    text: str = ""
    """The output, if there is one. It may be there for `invalid-ir` too."""
    diagnostics: str = ""

    def complaint(self) -> str:
        """The first error that MLIR printed, or "". A pass may print one and yet succeed."""
        found = ERROR.search(self.diagnostics)
        return found[1].strip() if found else ""

    def first_error(self) -> str:
        """The best reason for a failure that there is, in whoever's words."""
        found = ERROR.search(self.diagnostics) or re.search(r"error: *(\S.*)", self.diagnostics)
        return found[1].strip() if found else self.diagnostics.strip().partition("\n")[0]


@dataclass(frozen=True)
class TargetSpec:
    """All that another process needs to open the same target."""

    name: str | None = None
    args: tuple[str, ...] = ()
    timeout: float = 10.0
    """Seconds for one program."""
    memory: int = 4096
    """MiB; 0 for no cap."""

    def screens(self, timeout: float) -> bool:
        """A run with less time only picks out suspects, which are confirmed with the whole before they count."""
        return timeout < self.timeout

    @property
    def screening(self) -> float:
        """The timeout of a campaign's batches."""
        return self.timeout / 5


class Target(ABC):
    name: str
    tool: str
    """What a RUN line calls it."""
    batch_size: int
    """How many small programs take as long as the overhead of one call."""

    def __init__(self, spec: TargetSpec) -> None:
        self.spec = spec
        self.dependents: list[Target] = []
        self._registered: dict[str, bool] = {}
        self._defined: dict[str, bool] = {}
        self._available: dict[Pipeline, list[Pass]] = {}
        self._resolved: dict[Pipeline, Pipeline] = {}

    @abstractmethod
    def run(
        self,
        programs: Sequence[str],
        pipeline: Pipeline,
        *,
        custom: bool = False,
        timeout: float | None = None,
    ) -> list[Outcome]:
        """One outcome per program, in generic form unless `custom`. A lone program has a process to itself."""

    @abstractmethod
    def pipeline_error(self, pipeline: Pipeline) -> str:
        """What MLIR says against the pipeline, or "" if it can run."""

    @abstractmethod
    def bytecode_to_text(self, data: bytes) -> Outcome: ...

    @abstractmethod
    def run_threaded(self, programs: Sequence[str], pipeline: Pipeline, mode: str, timeout: float) -> list[Outcome]:
        """In one of `threading_modes`, each program on its own, with its diagnostics even if it passes."""

    @property
    def threading_modes(self) -> tuple[str, ...]:
        return "off", "on"

    @property
    def startup(self) -> float:
        """The seconds that each call takes before MLIR gets to work. No timeout includes them."""
        return 0

    def exploring(self) -> contextlib.AbstractContextManager[None]:
        """For runs that confirm nothing, and so need no fresh process if they happen to repeat an earlier one."""
        return contextlib.nullcontext()

    def churn(self, program: str, pipeline: Pipeline, timeout: float) -> str:
        """Make and destroy contexts in a loop. Gives what went wrong, or "" if nothing did or we cannot."""
        return ""

    @abstractmethod
    def with_probe(self, library: Path) -> "Target":
        """The same MLIR with the probe loaded. Closing this target closes that one too."""

    def close(self) -> None:
        for other in self.dependents:
            other.close()

    @cached_property
    def version(self) -> str:
        """Such as `22.1.8`, or `unknown`."""
        return "unknown"

    @cached_property
    def tools(self) -> Path | None:
        """The folder of the build's other programs."""
        return None

    def run_one(self, program: str, pipeline: Pipeline = (), *, custom: bool = False) -> Outcome:
        return self.run([program], pipeline, custom=custom)[0]

    def sift(
        self, programs: Sequence[str], pipeline: Pipeline, timeout: float, *, wants_invalid: bool
    ) -> list[Outcome]:
        """As `run`, for a caller that will confirm what it finds. Any failure may be given as a refusal.

        If it `wants_invalid` IR, a refusal may be given as that instead, and a success as a refusal.
        """
        return self.run(programs, pipeline, timeout=timeout)

    def survivors(self, programs: Sequence[str], pipeline: Pipeline, timeout: float) -> int:
        """A number of leading programs that surely neither crash nor hang, if that is cheap to learn."""
        return 0

    def stack_of(self, program: str, pipeline: Pipeline, crash: Outcome) -> str:
        """The best account there is of a crash."""
        return crash.diagnostics

    @property
    def release(self) -> str | None:
        """The major version, if this is a release that our models know."""
        known = re.fullmatch(r"(\d+)\.[1-9]\d*\.\d+", self.version)
        return known[1] if known and known[1] in VARIANTS else None

    @property
    def major(self) -> int:
        """For choosing syntax. The oldest supported where the version is unknown."""
        number = re.match(r"\d+", self.version)
        return int(number[0]) if number else 19

    def missing_dialects(self, dialects: Iterable[str]) -> frozenset[str]:
        """MLIR takes any attribute of a dialect that it lacks, and turns down a made-up one otherwise."""
        wanted = set(dialects)
        new = sorted(name for name in wanted - self._registered.keys() if re.fullmatch(r"\w+", name))
        probes = [f'"builtin.module"() ({{\n^bb0:\n}}) {{a.b = #{name}.no_such}} : () -> ()\n' for name in new]
        for name, outcome in zip(new, self.run(probes, ()) if new else (), strict=True):
            if outcome.status == "lost":
                raise Unusable(f"cannot learn which dialects {self} has: {outcome.diagnostics}")
            self._registered[name] = outcome.status != "ok"
        return frozenset(name for name in wanted if not self._registered.get(name))

    def unregistered(self, op_names: Iterable[str]) -> set[str]:
        names = set(op_names)
        missing = self.missing_dialects(map(dialect_of, names))
        return {name for name in names if dialect_of(name) in missing}

    def undefined_ops(self, op_names: Iterable[str]) -> frozenset[str]:
        """The `unregistered` ones, and those that their dialect lets pass. Only such an op takes any properties."""
        names = set(op_names)
        new = sorted(name for name in names - self._defined.keys() if re.fullmatch(r"[\w.$]+", name))
        probes = [f'"builtin.module"() ({{\n"{name}"() <"probe"> : () -> ()\n}}) : () -> ()\n' for name in new]
        for name, outcome in zip(new, self.run(probes, ()) if new else (), strict=True):
            self._defined[name] = '<"probe">' not in outcome.text
        return frozenset(name for name in names if not self._defined.get(name, True))

    def resolve(self, pipeline: Pipeline) -> Pipeline:
        """Nest each pass as its flag would be: on the module, unless it is restricted to another op."""
        if pipeline not in self._resolved:
            nested = tuple(each._replace(nesting=each.nesting or ()) for each in pipeline)
            error = self.pipeline_error(nested)
            if error and any(each.nesting is None for each in pipeline):
                nested = tuple(self._nest(each) if each.nesting is None else each for each in pipeline)
                error = self.pipeline_error(nested)
            if error:
                raise UserError(self._explain(nested, error))
            self._resolved[pipeline] = nested
        return self._resolved[pipeline]

    def _nest(self, each: Pass) -> Pass:
        error = self.pipeline_error((each._replace(nesting=()),))
        if restricted := re.search(r"restricted to '([\w.]+)'", error):
            return each._replace(nesting=(restricted[1],))
        return each._replace(nesting=("func.func",) if "unable to schedule" in error else ())

    def _explain(self, pipeline: Pipeline, error: str) -> str:
        if missing := missing_pass(error):
            return f"{self} has no pass '{missing}'.\nIts passes are listed by: {self.tool} --help"
        return f"{self} cannot run '{pipeline_text(pipeline)}': {Outcome('refused', '', error).first_error()}"

    def available(self, passes: Iterable[Pass]) -> list[Pass]:
        """Those of these nested passes that the target has."""
        wanted = tuple(passes)
        if wanted not in self._available:
            self._available[wanted] = self._sift(list(wanted))
        return list(self._available[wanted])

    def _sift(self, left: list[Pass]) -> list[Pass]:
        while left and (error := self.pipeline_error(tuple(left))):
            name = missing_pass(error)
            named = {
                each for each in left if each.name == name or f"`{each.name}` with options `{each.options}`" in error
            }
            if not named or (not name and len(named) > 1):
                return [each for each in left if not self.pipeline_error((each,))]
            left = [each for each in left if each not in named]
        return left

    def __str__(self) -> str:
        return "the default target" if self.name == "default" else self.name

    def __enter__(self) -> "Target":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def missing_pass(error: str) -> str | None:
    found = re.search(r"'([^']*)' does not refer to a registered pass", error)
    return found[1] if found else None
