"""Where a crash is, read from what the dying process printed."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_FRAME = re.compile(r"^\s*#?\d+ +(?:\S+ +)?0x[0-9a-f]+ +([^(\s].*?)(?: \+ \d+| \(/.*| /\S+)?$", re.MULTILINE)
# Also one of ThreadSanitizer's, which has no address, and one in an anonymous namespace.
_ANY_FRAME = re.compile(r"^[ \t]*(?:#\d+ +(?:0x[0-9a-f]+ *(?:in )?)?|\d+ +\S+ +0x[0-9a-f]+ *)(.*)", re.MULTILINE)
# Frames that say nothing of where the fault is: signal handling below it, and the pass manager above.
_NOISE = re.compile(r"llvm::|std::|__|gsignal|abort|raise|pthread|operator |c?free|malloc|realloc|mlir::detail::walk")
_AFTERMATH = re.compile(r"^verify$|verifyInvariants|AsmPrinter")
# Core IR falls over wherever it meets freed memory, and so does the tool on its way out. These scatter one bug.
_CORE = re.compile(
    r"PatternApplicator|RewriterBase|$|.*::~\w+ < (MlirOptMain|splitAndProcessBuffer)"
    r"|(detail::)?(Op(eration|erandStorage|Builder|Result\w*)|Type|Value\w*|Block|Region)\w*::"
)
_PASS_MANAGER = "OpToOpPassAdaptor"

_ASSERTION = re.compile(r"^(.*?)Assertion [`'](.*)' failed|LLVM ERROR: (.*)", re.MULTILINE)
_UNREACHABLE = re.compile(r"UNREACHABLE executed(?: at (?:.*/)?([^/:\n]+))?")
_SANITIZER = re.compile(
    r"(?:ERROR|WARNING): \w+Sanitizer: (?:attempting )?([\w -]+?)(?: on | \(|:|$)"
    r"|: runtime error: ([a-z][a-z -]*[a-z])",
    re.MULTILINE,
)
# Code that all of MLIR calls. When it fails, the fault is its caller's.
_LIBRARY_FILE = re.compile(r"(?:\b(?:llvm|mlir)/(?:lib/)?(?:ADT|Support|IR)|/c\+\+|\bbits)/\S*:\d+:")
_LIBRARY = re.compile(
    r"llvm::|std::|_|(?:gsignal|abort|raise|pthread_\w+|c?free|[mc]alloc|realloc|new|delete)\b|\w*SignalHandler"
    r"|(?:mem(?:cpy|move|set|cmp)|strlen|strn?(?:cmp|cpy))$|mlir::detail::(?:walk|\w+::)"
    r"|mlir::(?:Op|Op(?:eration|Operand|Result|State|FoldResult|Trait)|Value|Block|BlockArgument|Region|Attribute"
    r"|Affine(?:Map|Expr)|IR\w+|\w*(?:Type|Attr|Range|Builder|Rewriter|RewriterBase))::"
)


class Site(NamedTuple):
    name: str
    scattered: bool = False
    """One bug shows at many sites like this one, or many bugs show at it."""


def crash_site(stack: str, generalize: Callable[[str], str], *, after_pass: bool = True) -> Site:
    """A failed assertion, a sanitizer's error, or else the innermost named functions of MLIR."""
    names = list(_names(stack))
    is_aftermath = after_pass and any(map(_AFTERMATH.search, names))
    if said := _ASSERTION.search(stack):
        place, problem = said[1] or "", generalize(said[2] or said[3] or "")
        if not _LIBRARY_FILE.search(place) and not _LIBRARY.match(_function(re.sub(r".*?:\d+: ", "", place, count=1))):
            return Site(problem, bool(_CORE.match(problem)))
    elif said := _UNREACHABLE.search(stack):
        problem = f"UNREACHABLE in {said[1]}" if said[1] else "UNREACHABLE"
    elif said := _SANITIZER.search(stack):
        problem = said[1] or said[2]
    elif is_aftermath:
        return Site("the verifier, on what the pass left", scattered=True)
    else:
        name = " < ".join(list(dict.fromkeys(names))[:2])
        return Site(name, bool(_CORE.match(name)))
    caller = _caller(stack[said.end() :])
    return Site(f"{caller}: {problem}" if caller else problem, is_aftermath or bool(_CORE.match(caller)))


def _without_templates(text: str) -> str:
    while (bare := re.sub(r"<[^<>]*>", "", text)) != text:
        text = bare
    return text.replace("(anonymous namespace)::", "")


def _names(stack: str) -> Iterator[str]:
    """Ids rest on these names, just as they are."""
    for frame in _FRAME.findall(stack):
        if _PASS_MANAGER in frame:
            break
        name = _without_templates(frame).partition("(")[0].split(" ")[-1]
        if name and not _NOISE.match(name):
            yield name.removeprefix("mlir::")


def _function(text: str) -> str:
    """The qualified name in a signature or a frame, without its result type, arguments, offset or file."""
    text = re.sub(r"decltype ?\(\w+\)|\{anonymous\}::", "", _without_templates(text))
    text = re.sub(r"(?<=::operator) [^(]*", "", text)
    words = [word.lstrip("&*") for word in text.partition("(")[0].split()]
    return next((word for word in reversed(words) if re.fullmatch(r"[A-Za-z_](?:\w|::|~)*[^\w\s./:]*", word)), "")


def _caller(report: str) -> str:
    """The innermost function outside the libraries, in the first stack. A sanitizer's other stacks are history."""
    for position, frame in enumerate(_ANY_FRAME.finditer(report)):
        if _PASS_MANAGER in frame[1] or (position and re.match(r"\s*#?0 ", frame[0])):
            break
        if (name := _function(frame[1])) and not _LIBRARY.match(name):
            return "" if name == "main" else name.removeprefix("mlir::")
    return ""
