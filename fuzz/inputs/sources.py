"""Users' files: their chunks, and what their comments say about how to run them. Nothing is executed."""

import contextlib
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...oracle.ir.parser import MAX_NESTING
from ...oracle.ir.syntax import STRING
from ..errors import BadInput, UserError
from ..passes.pipeline import Pipeline
from ..targets import Target
from .commands import Flow
from .lit import RunLine, run_lines
from .options import Help
from .pipelines import from_flags, pasted_lines, read_pipeline
from .shell import commands_in

MAX_BYTES = 32 << 20
_BRACES = re.compile(rf"{STRING}|//[^\n]*|([{{}}])")
_BYTECODE = b"ML\xefR"
_WIDE = re.compile(rb"\0{0,3}(?:[\t-~]\0{1,3}){3}|\xff\xfe|(?:\0\0)?\xfe\xff")
_MARKER = "// -----"
_LONE_MARKER = re.compile(rf"^[ \t]*{_MARKER}[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Chunk:
    path: str
    line: int
    text: str
    preamble: str
    """The file's first chunk, whose comments speak for the others too."""
    script: tuple[RunLine, ...] | None = None
    """The RUN lines that apply to it, where the whole file is known."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    def header(self, name: str) -> str | None:
        """The value of a `// name: value` comment."""
        own = _header(self.text, name)
        return _header(self.preamble, name) if own is None else own

    def run_lines(self) -> tuple[RunLine, ...]:
        if self.script is not None:
            return self.script
        return run_lines(self.text) or (() if _header(self.text, "pipeline") else run_lines(self.preamble))

    def embedded_pipeline(self) -> str | None:
        """In the resource of a crash reproducer."""
        found = re.search(r'mlir_reproducer: *\{.*?pipeline: *"((?:[^"\\]|\\.)*)"', self.text, re.DOTALL)
        return found and re.sub(r'\\(22|")', '"', found[1])

    def registered_passes(self) -> str:
        """The words of the transform ops that apply a pass."""
        return " ".join(re.findall(r"apply_registered_pass[^:]*", self.text))

    def pipelines(self) -> list[Pipeline]:
        """As the chunk names them. `plans` says which of them a target can run, and how."""
        help = Help()
        ends = Flow(help, self.path).follow(self.run_lines()).ends
        listed = (from_flags((flag for each in end.chain() for flag in each.flags), help) for end in ends)
        text = self.header("pipeline") or self.embedded_pipeline()
        return list(dict.fromkeys(filter(None, listed))) or ([read_pipeline(text)] if text else [])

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


def _header(text: str, name: str) -> str | None:
    found = re.search(rf"^[ \t]*// *{name}: *(.*?)[ \t]*$", text, re.MULTILINE)
    return found and found[1]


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


def read_chunks(path: str, target: Target, pipeline: str | None = None) -> list[Chunk]:
    """The parts of a file between split markers that hold more than comments. `-` is standard input.

    A `pipeline` that is a whole command may name a marker, as the file's RUN lines may.
    """
    name = "<stdin>" if path == "-" else path
    text = _read(path, name, target)
    script = run_lines(text)
    markers = _markers((*script, *pasted_lines(pipeline or "")))
    if markers:  # as mlir-opt: wherever it stands, unless a 0 follows
        ordered = sorted(markers, key=len, reverse=True)
        pattern = rf"(?:RUN|DEFINE):.*|({'|'.join(map(re.escape, ordered))})(?!0)"
    else:  # not in a string or a comment, and not a longer rule
        pattern = rf"({_MARKER})(?=[ \t]*(?://.*)?$)|{STRING}|//.*"
    cuts = [found.span() for found in re.finditer(pattern, text, re.MULTILINE) if found[1]]
    chunks = _cut(name, text, cuts, script, shared=bool(markers))
    if not chunks:
        raise BadInput(f"{name} is empty: it holds no op")
    in_doubt = not markers and len(chunks) > 1 and (script or len(_LONE_MARKER.findall(text)) < len(cuts))
    if in_doubt and _needs_to_be_whole(target, text, chunks):
        return _cut(name, text, [], script, shared=True)
    return chunks


def _markers(lines: Iterable[RunLine]) -> set[str]:
    markers: set[str] = set()
    for line in lines:
        with contextlib.suppress(ValueError):  # the line is reported where it would be run
            for word in (word for command in commands_in(line.text) for word in command.words):
                if found := re.fullmatch("--?split-input-file(?:=(.*))?", word):
                    markers.add(found[1] or _MARKER)
    return markers


def _cut(name: str, text: str, cuts: list[tuple[int, int]], script: Sequence[RunLine], *, shared: bool) -> list[Chunk]:
    """Unless the RUN lines are `shared`, as they are in a test that splits itself, a chunk's own come first."""
    spans = list(zip([0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)], strict=True))
    preamble = text[: spans[0][1]]
    inherited = [each for each in script if each.number <= preamble.count("\n") + 1] or script
    chunks: list[Chunk] = []
    line = 1
    for start, end in spans:
        part = text[start:end]
        body = re.sub(r"\A[ \t]*\n", "", part) if start else part
        first, line = line + (body != part), line + part.count("\n")
        if re.search(r"^[ \t]*(?!//)\S", body, re.MULTILINE):
            own = [each for each in script if first <= each.number <= line]
            lines = () if not own and _header(body, "pipeline") else script if shared else own or inherited
            chunks.append(Chunk(name, first, body, preamble, tuple(lines)))
    return chunks


def _needs_to_be_whole(target: Target, text: str, chunks: list[Chunk]) -> bool:
    """In a file that does not ask to be split, a marker may be a mere comment."""
    outcomes = target.run([chunk.text for chunk in chunks], ())
    return any(each.status == "rejected" for each in outcomes) and target.run_one(text).status == "ok"


def _read(path: str, name: str, target: Target) -> str:
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise BadInput(f"{name} is larger than the limit of {MAX_BYTES >> 20} MiB")
    if data.startswith(_BYTECODE):
        outcome = target.bytecode_to_text(data)
        if outcome.status != "ok":
            raise BadInput(f"{name}: {target} cannot read this bytecode: {outcome.first_error()}")
        data = outcome.text.encode()
    if _WIDE.match(data):
        raise BadInput(f"{name} looks like UTF-16 or UTF-32, which MLIR does not read. Save it as UTF-8")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{name}:{line}: this is neither UTF-8 text nor MLIR bytecode") from None
    _refuse_deep_nesting(name, text)
    return re.sub(r"\r\n?", "\n", text)


def _refuse_deep_nesting(name: str, text: str) -> None:
    """Before MLIR's parser, which would overflow its stack."""
    depth = 0
    for match in _BRACES.finditer(text) if text.count("{") > MAX_NESTING else ():
        depth = max(0, depth + {"{": 1, "}": -1, None: 0}[match[1]])
        if depth > MAX_NESTING:
            line = text.count("\n", 0, match.start()) + 1
            raise BadInput(f"{name}:{line}: regions nest deeper than the limit of {MAX_NESTING}")
