"""The flags of an `mlir-opt`: which are passes, which are its own options, and which reach outside the process."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

# We see to these ourselves.
_OURS = re.compile(
    r"pass-pipeline|p|o|split-input-file|allow-unregistered-dialect|run-reproducer"
    r"|mlir-disable-threading|mlir-print-op-generic"
)
# These change what the tool prints or verifies, and not what a pass does.
_FOR_SHOW = re.compile(
    r"(mlir|verify|remarks?|elide|log|profile|show|list)-.*|(debug|emit-bytecode|help|stats).*|version|color"
    r"|time-passes|output-split-marker|no-implicit-module|(.*-)?(dump|print)(-.*)?"
)
# For a tool that has no --help, or an option that is newer than the target.
_USUAL = re.compile(
    r"(mlir|verify|remarks?)-.*|(debug|emit-bytecode|help).*|output-split-marker|no-implicit-module|irdl-file"
    r"|load-\w+-plugin|dump-pass-pipeline|(log|profile)-(mlir-)?actions-\w+|elide-resource-data-from-bytecode"
    r"|show-dialects|list-passes|version|color|stats"
)
_USUALLY_WITH_VALUE = re.compile(r"o|p|pass-pipeline|irdl-file|load-\w+-plugin|\w+-actions-to|debug-only")
_OUTSIDE = re.compile(
    r"(?<![a-z])(file(name)?|path|dir(ectory)?|folder|plugin|library|libraries|command|cmd|tool(kit)?|linker|temp)s?"
    r"(?![a-z])",
    re.IGNORECASE,
)
_PLAIN_VALUE = re.compile(r"true|false|[-\d,]*", re.IGNORECASE)
_ONLY_READ = re.compile(
    r"irdl-file|transform-library-paths|(transform|library)-file-name|patterns-file|\w+-spec-path|extra-library"
)
_PASS_GOES_OUTSIDE = re.compile(
    r"(?<![\w-])(snapshot-op-locations|[\w-]+-to-(binary|cubin|hsaco)|gpu-lower-to-\w+-pipeline|gpu-triple"
    r"|[\w-]+-with-tool|iree-([\w-]+-(dump|serialize|jit)|io-export|io-generate)-[\w-]+"
    r"|iree-(hal-)?transformation-pipeline)(?![\w-])"
)
_LISTED = re.compile(r"( +)--?(\w[\w.-]*)(\[?[= ]<[^>]*>)?(.*)")
_CHOICE = re.compile(r" +=([\w-]+) ")


class Flag(NamedTuple):
    name: str
    value: str | None = None

    def __str__(self) -> str:
        return f"--{self.name}" + ("" if self.value is None else f"={self.value}")


class _Listing(NamedTuple):
    options: dict[str, str]
    """With what is said of each."""
    with_value: set[str]
    passes: dict[str, dict[str, str]]
    """With their own options."""
    values: dict[tuple[str, str], list[str]]
    """Of a pass's options that take one of a few."""


class Help:
    """What a tool says of its flags. It is asked only once that matters."""

    def __init__(self, ask: Callable[[], str] = str) -> None:
        self._ask = ask

    @cached_property
    def _text(self) -> str:
        return self._ask()

    @cached_property
    def _listing(self) -> _Listing:
        """The tool's options are indented by two columns, passes by six, and a pass's options by eight."""
        listing = _Listing({}, set(), {}, {})
        optional: set[str] = set()
        of_pass: dict[str, str] = {}
        owner, values = "", list[str]()
        for line in self._text.splitlines():
            if choice := _CHOICE.match(line):
                values.append(choice[1])
            if not (found := _LISTED.match(line)):
                continue
            values = []
            indent, name, value, said = found.groups("")
            if len(indent) == 2:
                listing.options[name] = value + said
                (listing.with_value if value and value[0] != "[" else optional).add(name)
            elif len(indent) == 6:
                owner = name
                of_pass = listing.passes[name] = {}
            elif len(indent) == 8:
                of_pass[name] = value + said
                if value in ("", "=<value>"):
                    listing.values[owner, name] = values = [] if value else ["true", "false"]
        listing.with_value.difference_update(optional)
        return listing

    def passes(self) -> list[str]:
        """Without the registered pipelines, and without LLVM's own options that are indented alike."""
        section = self._text.partition("\n    Passes:\n")[2].partition("\n    Pass Pipelines:\n")[0]
        return re.findall(r"(?m)^ {6}--(\w[\w.-]*)", re.split(r"\n {2}-", section)[0])

    def values_of(self, name: str) -> dict[str, list[str] | None]:
        """For each option of a pass that is a number or has a few values: None, or those."""
        values, options = self._listing.values, self._listing.passes[name]
        numbers = (option for option, said in options.items() if re.match("=<u?(int|long)", said))
        return dict.fromkeys(numbers) | {option: values[name, option] for option in options if (name, option) in values}

    def has_pass(self, name: str) -> bool:
        return name in self._listing.passes

    def lacks_pass(self, name: str) -> bool:
        return bool(self._listing.passes) and not self.has_pass(name)

    def is_option(self, name: str) -> bool:
        if _OURS.fullmatch(name):
            return True
        return not self.has_pass(name) and (name in self._listing.options or bool(_USUAL.fullmatch(name)))

    def split(self, words: Sequence[str]) -> tuple[list[Flag], list[str]]:
        """The flags, and the words that are neither a flag nor its value."""
        flags: list[Flag] = []
        others: list[str] = []
        rest = iter(words)
        for word in rest:
            name, equals, value = word.lstrip("-").partition("=")
            if not word.startswith("-") or not name:
                others += [word] * (word != "--")
            elif equals:
                flags.append(Flag(name, value))
            elif _USUALLY_WITH_VALUE.fullmatch(name) or (
                not _OURS.fullmatch(name) and name in self._listing.with_value
            ):
                flags.append(Flag(name, next(rest, "")))
            else:
                flags.append(Flag(name))
        return flags, others

    def role(self, option: Flag) -> Literal["ours", "for show", "needed", "outside"]:
        """An `outside` option may load code, start a program or write a file."""
        if _OURS.fullmatch(option.name):
            return "ours"
        if _FOR_SHOW.fullmatch(option.name):
            return "for show"
        said = self._listing.options.get(option.name, "")
        named = _OUTSIDE.search(option.name) and not _ONLY_READ.fullmatch(option.name)
        return "outside" if named or _leads_outside(option.name, option.value or "", said) else "needed"

    def outside_in(self, passes: str) -> str | None:
        """The pass, or the option of one, that may start a program or write a file. An option can hold a pipeline."""
        if found := _PASS_GOES_OUTSIDE.search(passes):
            return found[0]
        for name, value in re.findall(r"""([\w-]+)["']?\s*=(?=[\s"'{]*([^\s}"']*))""", passes):
            owners = (self._listing.passes.get(word, {}) for word in re.findall(r"[\w-]+", passes))
            if _leads_outside(name, value, " ".join(options.get(name, "") for options in owners)):
                return name
        return None


def _leads_outside(name: str, value: str, said: str) -> bool:
    if _ONLY_READ.fullmatch(name):
        return False
    is_text = bool(re.search("<(string|file|path|dir)", said))
    if _PLAIN_VALUE.fullmatch(value) and not (value and is_text):
        return False
    return bool(_OUTSIDE.search(name) or re.search("/|%[sSt]", value) or (is_text and _OUTSIDE.search(said)))
