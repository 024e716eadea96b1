"""Follows a file through the commands of its RUN lines, to the `mlir-opt` commands that it reaches."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from ..targets.runner import Launch, is_runner, launch_of
from .lit import RunLine
from .options import Flag, Help
from .shell import Command, commands_in

_OPT = re.compile(r"(?!-|%t\b)(?:[^=]*/)?(?:[^=./]+opt(?:-\w[\w.]*)?(?:\.exe|\.sh)?\}?)", re.IGNORECASE)
_PREFIX = re.compile(r"not|--crash|!|env|time|exec|command|\w+=.*")
_BYSTANDER = re.compile(
    r"%?(FileCheck|filecheck)[-\d.]*|diff|cmp|e?grep|count|wc|echo|rm|ls|mkdir|touch|test|cd|export"
)


class Skip(StrEnum):
    """Why a RUN line is not run, as the summary counts it."""

    UNREADABLE = "a RUN line cannot be read"
    CONFIGURATION = "a RUN line depends on lit's configuration"
    OTHER_TOOL = "a RUN line gives the file to another tool"
    OTHER_FILE = "a RUN line is about another file"
    TARGET = "the target lacks a pass or an option of a RUN line"
    OUTSIDE = "a RUN line would load code, start a program or write a file"


@dataclass(frozen=True)
class Skipped:
    line: int
    reason: Skip
    detail: str

    def note(self, path: str) -> str:
        return f"{path}:{self.line}: not running this RUN line: {self.detail}"


@dataclass(frozen=True, eq=False)
class Invocation:
    """One `mlir-opt` command."""

    line: int
    flags: tuple[Flag, ...]
    strays: tuple[str, ...] = ()
    """Its variables, and the words that mean nothing to us."""
    before: "Invocation | None" = None
    """The one whose output it reads, unless it reads the file."""
    negated: bool = False
    """It is meant to fail."""
    launches: list[Launch] = field(default_factory=list[Launch])
    """Of the runners that its output is piped into."""

    def chain(self) -> list["Invocation"]:
        return [*(self.before.chain() if self.before else ()), self]


@dataclass(frozen=True)
class _Stream:
    """The file, as `last` left it."""

    last: Invocation | None = None
    through: str = ""
    """A tool that has changed it since, in a way that we cannot repeat."""


@dataclass
class Flow:
    help: Help
    path: str | None
    """The file. None for a pasted command, which is about it whatever it reads."""
    tool: str = ""
    """A name that is an `mlir-opt` though it does not look like one."""
    ends: list[Invocation] = field(default_factory=list[Invocation])
    """Those whose output no other one reads."""
    skipped: list[Skipped] = field(default_factory=list[Skipped])
    _files: dict[str, _Stream | None] = field(default_factory=dict[str, "_Stream | None"])

    def follow(self, lines: Iterable[RunLine]) -> "Flow":
        for line in lines:
            try:
                if line.problem:
                    raise ValueError(line.problem)
                commands = commands_in(line.text)
            except ValueError as error:
                self._skip(line.number, Skip.UNREADABLE, str(error))
                continue
            untaken = line.untaken.split()
            if untaken and (untaken[0].startswith("-") or any(map(is_opt, untaken))):
                self._skip(line.number, Skip.CONFIGURATION, "its %if asks for a feature, and we take none as given")
            printed: _Stream | None = None
            for command in commands:
                given = self._read(command.stdin) if command.stdin else printed if command.piped else None
                printed = self._command(line.number, command, given)
                if command.stdout:
                    self._files[command.stdout], printed = printed, None
        return self

    def _skip(self, line: int, reason: Skip, detail: str) -> None:
        if not any(each.line == line for each in self.skipped):
            self.skipped.append(Skipped(line, reason, detail))

    def _read(self, word: str) -> _Stream | None:
        if word in self._files:
            return self._files[word]
        name = os.path.basename(self.path or "")
        is_ours = self.path is None or word in ("%s", self.path, name, f"./{name}", f"%S/{name}", "%S/%{s:basename}")
        return _Stream() if is_ours else None

    def _command(self, line: int, command: Command, given: _Stream | None) -> _Stream | None:
        """What the command prints, if that stems from the file."""
        words = command.words
        start = next((i for i, word in enumerate(words) if not _PREFIX.fullmatch(word)), 0)
        name, arguments = os.path.basename(words[start]), words[start + 1 :]
        read = next(filter(None, (self._read(word) for word in arguments if not word.startswith("-"))), given)
        if _BYSTANDER.fullmatch(name):
            return read and _Stream(read.last, name)
        if name in ("cat", "tee", "cp", "mv"):
            copies = {"cat": [], "tee": arguments}.get(name, arguments[-1:])
            read = given if name == "tee" else read
            self._files.update(dict.fromkeys(copies, read))
            return read
        if (runner := next((i for i, word in enumerate(words) if is_runner(word)), None)) is not None:
            lowered = next(filter(None, map(self._files.get, words[runner:])), given)
            if lowered and lowered.last:
                lowered.last.launches.append(launch_of(words[runner:]))
                return _Stream(lowered.last, os.path.basename(words[runner]))
            if self.path is None:
                return None
        tool = self._tool_in(words, start, fresh=not (read and read.last))
        if tool is not None:
            variables = [word for word in words[:tool] if re.match(r"\w+=", word)]
            return self._invocation(line, command, words[tool + 1 :], variables, given)
        if read == _Stream() and self.path is not None:
            self._skip(line, Skip.OTHER_TOOL, f"{name} is no mlir-opt")
        elif not read and re.fullmatch(r"%\{.*\}", name) and not any(each.line == line for each in self.ends):
            self._skip(line, Skip.CONFIGURATION, f"the file does not define {name}")
        changed = read and _Stream(read.last, name)
        if "-o" in arguments[:-1]:
            self._files[arguments[arguments.index("-o") + 1]] = changed
        return changed

    def _tool_in(self, words: list[str], start: int, *, fresh: bool) -> int | None:
        """A wrapper or a prompt may stand before it. -1 for flags with no tool."""
        if words[0].startswith("-"):
            return -1
        for index, word in enumerate(words[: words.index("%s")] if "%s" in words else words):
            if is_opt(word) or os.path.basename(word) == self.tool:
                return index
        has_pipeline = any(re.match(r"--?pass-pipeline\b", word) for word in words)
        if has_pipeline or (self.path is None and fresh):
            self.tool = self.tool or os.path.basename(words[start])
            return start
        return None

    def _invocation(
        self, line: int, command: Command, arguments: list[str], variables: list[str], given: _Stream | None
    ) -> _Stream | None:
        flags, others = self.help.split(arguments)
        named = [word for word in others if word not in ("-", "/dev/stdin")]
        source = next((word for word in named if word in self._files), None) or next(filter(self._read, named), None)
        read = (
            self._read(source) if source else given if given or named or command.piped or command.stdin else _Stream()
        )
        strays = [word for word in named if word != source]
        result = None
        if unknown := next((word for word in strays if re.match(r"@|%(?![sSt](?![a-z]))", word)), None):
            self._skip(line, Skip.CONFIGURATION, f"the file does not say what {unknown} stands for")
        elif not read:
            self._skip(line, Skip.OTHER_FILE, f"it reads {next(iter(named), command.stdin or 'another input')}")
        elif read.through:
            self._skip(line, Skip.OTHER_TOOL, f"the file goes through {read.through} first")
            result = read
        else:
            strays += [source] if source and self.path is None and self.help.has_pass(source) else []
            result = _Stream(Invocation(line, tuple(flags), (*variables, *strays), read.last, "not" in command.words))
            self.ends = [each for each in (*self.ends, result.last) if each and each is not read.last]
        output = next((flag.value for flag in flags if flag.name == "o" and flag.value != "-"), None)
        if output:
            self._files[output] = result
        return None if output else result


def is_opt(word: str) -> bool:
    return bool(_OPT.fullmatch(word))
