"""What a target can run of that which a file's comments, or a pasted command, ask for."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..errors import UserError
from ..passes.pipeline import Pipeline, pipeline_text
from ..targets import Target, Unusable, executable_of, open_target
from ..targets.base import EMPTY_MODULE
from ..targets.runner import Launch
from .commands import Flow, Invocation, Skip, Skipped
from .lit import PERCENT
from .options import Flag, Help
from .pipelines import from_flags, pasted_command, pasted_commands, read_pipeline
from .sources import Chunk

_HELP_SECONDS = 60
_SUBSTITUTION = re.compile(r"%\{[^}]*\}|%[A-Za-z]\w*")


class Plan(NamedTuple):
    target: Target
    """With the options that the command needs."""
    pipeline: Pipeline
    """Resolved."""
    left_out: tuple[str, ...] = ()
    negated: bool = False
    """The file's command is meant to fail."""
    launch: Launch = Launch()


class _CannotRun(UserError):
    def __init__(self, reason: Skip, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


class Planner:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.help = Help(self._ask_for_help)
        self._targets: dict[tuple[str, ...], Target] = {(): target}
        self._last: tuple[object, tuple[list[Plan], list[Skipped]]] | None = None
        """The chunks of a file mostly ask for the same."""

    def _ask_for_help(self) -> str:
        program = executable_of(self.target)
        return program.invoke("", ["--help-hidden"], _HELP_SECONDS).text if program else ""

    def given(self, text: str, path: str | None = "") -> Plan:
        """The user's own `--pipeline`, for the file at `path`. With None, only what holds for any file is tried."""
        pipeline = read_pipeline(text, self.help)
        command = pasted_command(text, self.help)
        if not command or (path is None and "%" in text):
            return Plan(self.target, () if command else self.target.resolve(pipeline))
        return self._plan(command, path or "", trusted=True)

    def all_given(self, text: str, path: str | None = "") -> list[Plan]:
        """The same, where it may hold the several commands of a report."""
        commands = pasted_commands(text, self.help)
        if len(commands) < 2:
            return [self.given(text, path)]
        return [] if path is None else [self._plan(each, path, trusted=True) for each in commands]

    def from_comment(self, text: str, chunk: Chunk) -> Plan:
        """A pipeline that a file gives, and that is trusted no more than its RUN lines."""
        command = pasted_command(text, self.help) or Invocation(chunk.line, (Flag("pass-pipeline", text),))
        return self._plan(command, chunk.path)

    def of(self, chunk: Chunk, *, has_definitions: bool = False) -> tuple[list[Plan], list[Skipped]]:
        """From the RUN lines, else a `// pipeline:` line, else the resource of a crash reproducer.

        The empty pipeline stands alone. A chunk that `has_definitions` of its own ops needs no `--irdl-file`.
        """
        lines, header, embedded = chunk.run_lines(), chunk.header("pipeline"), chunk.embedded_pipeline()
        registered = chunk.registered_passes()
        key = chunk.path, lines, header, embedded, registered, has_definitions
        if self._last and self._last[0] == key:
            return self._last[1]
        flow = Flow(self.help, chunk.path, self.target.tool).follow(lines)
        plans: dict[tuple[Target, Pipeline], Plan] = {}

        def attempt(end: Invocation) -> None:
            """Where a command cannot be run, those that lead up to it still can."""
            command = end
            while command:
                try:
                    plan = self._plan(command, chunk.path, embedded, registered, has_definitions)
                    if plan.pipeline or command is end:
                        plans.setdefault(plan[:2], plan)
                    return
                except _CannotRun as error:
                    if not any(each.line == command.line for each in flow.skipped):
                        flow.skipped.append(Skipped(command.line, error.reason, str(error)))
                    command = command.before

        for end in flow.ends:
            attempt(end)
        if (text := header or embedded) and not any(plan.pipeline for plan in plans.values()):
            try:
                attempt(pasted_command(text, self.help) or Invocation(chunk.line, (Flag("pass-pipeline", text),)))
            except Unusable:
                raise
            except UserError as error:
                flow.skipped.append(Skipped(chunk.line, Skip.UNREADABLE, str(error)))
        # A line that only reads and prints has nothing to add to one that runs passes.
        with_passes = [plan for plan in plans.values() if plan.pipeline]
        chosen = with_passes or list(plans.values())[:1]
        self._last = key, (chosen, sorted(flow.skipped, key=lambda each: each.line))
        return self._last[1]

    def _plan(
        self,
        command: Invocation,
        path: str,
        embedded: str | None = None,
        registered: str = "",
        has_definitions: bool = False,
        *,
        trusted: bool = False,
    ) -> Plan:
        """`registered` holds the passes that the program's own transform ops apply."""
        flags = [
            Flag("pass-pipeline", embedded) if flag.name == "run-reproducer" and embedded else flag
            for each in command.chain()
            for flag in each.flags
            if not (has_definitions and flag.name == "irdl-file")
        ]
        try:
            passes = from_flags(flags, self.help)
        except UserError as error:
            has_gap = any(_SUBSTITUTION.search(flag.value or "") for flag in flags)
            raise _CannotRun(Skip.CONFIGURATION if has_gap else Skip.UNREADABLE, str(error)) from None
        if not trusted and (culprit := self.help.outside_in(f"{pipeline_text(passes)} {registered * bool(passes)}")):
            raise _CannotRun(
                Skip.OUTSIDE, f"'{culprit}' may write a file or start a program. To run it, name it in --pipeline"
            )
        options = [flag for flag in flags if self.help.is_option(flag.name)]
        args, left_out, plugin = self._sort(options, path)
        target = self._with(args)
        pipeline = tuple(each._replace(options=_filled(each.options, path)) for each in passes)
        # Where the target's list lacks a pass, that is learnt without trying to nest all the others.
        missing = [each.name for each in pipeline if each.nesting is None and self.help.lacks_pass(each.name)]
        if missing and not trusted:
            raise _withheld(plugin) if plugin else _CannotRun(Skip.TARGET, f"{target} has no pass '{missing[0]}'")
        try:
            pipeline = pipeline and target.resolve(pipeline)
        except Unusable:
            raise
        except UserError as error:
            if plugin:
                raise _withheld(plugin) from None
            raise _CannotRun(Skip.TARGET, str(error) if trusted else str(error).partition("\n")[0]) from None
        strays = [word for each in command.chain() for word in each.strays if not trusted]
        launch = next(iter(command.launches), Launch())
        launch = launch._replace(libraries=tuple(filter(os.path.isfile, launch.libraries)))
        if not trusted:  # a file must not name code to load or a program to start
            launch = Launch(launch.entry, launch.options)
        return Plan(target, pipeline, (*left_out, *strays), command.negated and not trusted, launch)

    def _sort(self, options: Sequence[Flag], path: str) -> tuple[tuple[str, ...], list[str], Flag | None]:
        """The options to pass on, those to leave out, and a pass plugin, which the pipeline may do without."""
        given = {arg.lstrip("-").partition("=")[0] for arg in self.target.spec.args}
        args: dict[str, None] = {}
        left_out: list[str] = []
        plugin = None
        for option in options:
            role = "ours" if option.name in given else self.help.role(option)
            if option.name == "load-pass-plugin" and role != "ours":
                plugin, role = option, "for show"
            if role == "outside":
                raise _withheld(option)
            if role == "for show":
                left_out.append(f"--{option.name}")
            elif role == "needed":
                value = option.value and _filled(option.value, path)
                if value and option.name == "irdl-file":
                    value = _found(value, path)
                args[str(Flag(option.name, value))] = None
        return tuple(args), left_out, plugin

    def _with(self, args: tuple[str, ...]) -> Target:
        if args not in self._targets:
            program = executable_of(self.target)
            if not program:
                raise _CannotRun(Skip.TARGET, f"{args[0]} needs an mlir-opt. Name yours with --target")
            spec = self.target.spec
            name = spec.name if program is self.target else program.path
            try:
                self._targets[args] = open_target(replace(spec, name=name, args=(*args, *spec.args)))
            except Unusable as error:
                self.target.run_one(EMPTY_MODULE)  # which raises in turn, unless the options are the cause
                raise _CannotRun(Skip.TARGET, f"with {' '.join(args)}, {error}") from None
            self.target.dependents.append(self._targets[args])
        return self._targets[args]


def _withheld(option: Flag) -> _CannotRun:
    advice = f"To allow it, give --target-arg=--{option.name}{'=...' * (option.value is not None)}"
    return _CannotRun(Skip.OUTSIDE, f"--{option.name} may load code, start a program or write a file. {advice}")


def _filled(text: str, path: str) -> str:
    known = {"%s": os.path.abspath(path), "%S": os.path.dirname(os.path.abspath(path))}
    if unknown := [name for name in _SUBSTITUTION.findall(text) if name not in known]:
        raise _CannotRun(Skip.CONFIGURATION, f"only lit knows what {unknown[0]} stands for")
    return _SUBSTITUTION.sub(lambda found: known[found[0]], text).replace(PERCENT, "%")


def _found(name: str, path: str) -> str:
    """Beside the file, or else in the working folder."""
    for candidate in (os.path.join(os.path.dirname(path), name), name):
        if os.path.isfile(candidate):
            return os.path.abspath(candidate)
    raise _CannotRun(Skip.CONFIGURATION, f"the file {name} is missing")
