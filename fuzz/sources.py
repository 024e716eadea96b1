"""Users' files: their chunks, and what their comments say about how to run them. Nothing is executed."""

import re
import shlex
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..oracle.ir.parser import MAX_NESTING
from ..oracle.ir.syntax import STRING
from .errors import UserError
from .pipeline import Pipeline, from_flags, parse_pipeline
from .targets import Target

MAX_BYTES = 32 << 20
_BRACES = re.compile(rf"{STRING}|//[^\n]*|([{{}}])")
_BYTECODE = b"ML\xefR"
_SEPARATOR = re.compile(r"^[ \t]*// -----[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Chunk:
    path: str
    line: int
    text: str
    preamble: str
    """The file's first chunk, whose comments speak for the others too."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    def header(self, name: str) -> str | None:
        """The value of a `// name: value` comment."""
        pattern = re.compile(rf"^[ \t]*// *{name}: *(.*?)[ \t]*$", re.MULTILINE)
        found = pattern.search(self.text) or pattern.search(self.preamble)
        return found[1] if found else None

    def pipelines(self) -> list[Pipeline]:
        """From the RUN lines, else a `// pipeline:` line, else the resource of a crash reproducer."""
        if listed := _run_lines(self.text) or (not self.header("pipeline") and _run_lines(self.preamble)):
            return listed
        embedded = re.search(r'mlir_reproducer: *\{.*?pipeline: *"((?:[^"\\]|\\.)*)"', self.text, re.DOTALL)
        text = self.header("pipeline") or (embedded and re.sub(r'\\(22|")', '"', embedded[1]))
        return [parse_pipeline(text)] if text else []

    def witness(self) -> tuple[str, str] | None:
        """The function and arguments in a `// witness: main(3, -1) ...` line."""
        found = re.match(r"([^\s(]+)\(([^()]*)\)", self.header("witness") or "")
        return (found[1], found[2]) if found else None

    def locate(self, diagnostics: str) -> str:
        """MLIR's first error, at its place in the user's file."""
        found = re.search(r"(?:<stdin>:(\d+):(\d+): )?error: *(\S.*)", diagnostics)
        if not found:
            return f"{self.place}: {diagnostics.strip().partition(chr(10))[0]}"
        place = f"{self.path}:{self.line + int(found[1]) - 1}:{found[2]}" if found[1] else self.place
        return f"{place}: {found[3][:300]}"


def _run_lines(text: str) -> list[Pipeline]:
    joined = re.sub(r"\\[ \t]*\n[ \t]*// *RUN:", " ", text)
    pipelines: list[Pipeline] = []
    for line in re.findall(r"^[ \t]*// *RUN:(.*)", joined, re.MULTILINE):
        lexer = shlex.shlex(line, posix=True, punctuation_chars="|;&")
        lexer.whitespace_split, lexer.commenters = True, ""
        commands: list[list[str]] = [[]]
        try:
            for word in lexer:
                if word.strip("|;&"):
                    commands[-1].append(word)
                else:
                    commands.append([])
        except ValueError as error:
            raise UserError(f"cannot read the RUN line{line}: {error}") from None
        pipeline: Pipeline = ()
        for words in commands:
            tool = next((i for i, word in enumerate(words) if re.fullmatch(r"[^-].*opt(-[\d.]+)?}?", word)), None)
            if tool is not None:
                pipeline += from_flags(words[tool + 1 :])
        if pipeline and pipeline not in pipelines:
            pipelines.append(pipeline)
    return pipelines


def is_by_product(path: Path) -> bool:
    """Beside a campaign's repro.mlir lie other files on the same bug, which are no cases of their own."""
    return path.name != "repro.mlir" and all(path.with_name(name).exists() for name in ("repro.mlir", "generic.mlir"))


def expand(paths: Iterable[str]) -> list[str]:
    """Each folder gives way to the `.mlir` and `.mlirbc` files under it."""
    files: list[str] = []
    for path in paths:
        if path != "-" and Path(path).is_dir():
            inside = sorted(
                str(p)
                for p in Path(path).rglob("*")
                if p.suffix in (".mlir", ".mlirbc") and p.is_file() and not is_by_product(p)
            )
            if not inside:
                raise UserError(f"{path} holds no .mlir file")
            files += inside
        elif path != "-" and not Path(path).exists():
            raise UserError(f"cannot read {path}: no such file")
        else:
            files.append(path)
    return files


def read_chunks(path: str, target: Target) -> list[Chunk]:
    """The parts of a file between `// -----` lines that hold more than comments. `-` is standard input."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    name = "<stdin>" if path == "-" else path
    if len(data) > MAX_BYTES:
        raise UserError(f"{name} is larger than the limit of {MAX_BYTES >> 20} MiB")
    if data.startswith(_BYTECODE):
        outcome = target.bytecode_to_text(data)
        if outcome.status != "ok":
            raise UserError(f"{name}: {target} cannot read this bytecode: {outcome.first_error()}")
        data = outcome.text.encode()
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{name}:{line}: this is neither UTF-8 text nor MLIR bytecode") from None
    _refuse_deep_nesting(name, text)
    parts = _SEPARATOR.split(re.sub(r"\r\n?", "\n", text))
    chunks: list[Chunk] = []
    line = 1
    for index, part in enumerate(parts):
        body = part.removeprefix("\n") if index else part
        if re.search(r"^[ \t]*(?!//)\S", body, re.MULTILINE):
            chunks.append(Chunk(name, line, body, parts[0]))
        line += body.count("\n") + 1
    if not chunks:
        raise UserError(f"{name} is empty: it holds no op")
    return chunks


def _refuse_deep_nesting(name: str, text: str) -> None:
    """Before MLIR's parser, which would overflow its stack."""
    depth = 0
    for match in _BRACES.finditer(text) if text.count("{") > MAX_NESTING else ():
        depth = max(0, depth + {"{": 1, "}": -1, None: 0}[match[1]])
        if depth > MAX_NESTING:
            line = text.count("\n", 0, match.start()) + 1
            raise UserError(f"{name}:{line}: regions nest deeper than the limit of {MAX_NESTING}")
