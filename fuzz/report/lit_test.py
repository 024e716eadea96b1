"""A regression test in upstream's style: the input, under FileCheck lines made from the right output."""

import re
import textwrap
from collections.abc import Iterator

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|%[\w.$-]+|#(?:map|set)\d*\b')
_OPENING = re.compile(r"\s*(?:func|llvm)\.func [^(]*")
_SCHEDULE = re.compile(r"(?ms)^( *)module attributes \{transform\.with_named_sequence\} \{$.*?^\1\}\n?")


def unwrapped(text: str) -> str:
    """Without the module around it, unless that has more to say."""
    found = re.fullmatch(r"(?s)((?:[#!][^\n]*\n)*)module \{\n(.*)\n\}\s*", text)
    if not found or (found[2].lstrip().startswith("module") and len(re.findall(r"(?m)^  \w", found[2])) == 1):
        return text.rstrip() + "\n"
    return found[1] + textwrap.dedent(found[2]) + "\n"


def _literal(text: str) -> str:
    return re.sub(r"\[\[|\{\{|[\[{]$", lambda found: "{{" + re.escape(found[0]) + "}}", text)


class _Captures:
    """Values go by variables, so that the test outlives a change in their names."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.count = 0

    def line(self, line: str) -> str:
        defined = line.partition(" = ")[0] if re.match(r"\s*[%#][^(]*? = ", line) else ""
        parts, position = list[str](), 0
        for token in (each for each in _TOKEN.finditer(line) if not each[0].startswith('"')):
            before = line[position : token.start()]
            parts += [_literal(before + token[0][0]), self._name(token[0], token.start() < len(defined))]
            position = token.end()
        return "".join([*parts, _literal(line[position:] + " ").rstrip()])

    def _name(self, name: str, is_definition: bool) -> str:
        if name in self.names and not is_definition:
            return f"[[{self.names[name]}]]"
        stem = "$ATTR" if name[0] == "#" else "ARG" if name.startswith("%arg") else "VAL"
        self.names[name], self.count = f"{stem}_{self.count}", self.count + 1
        return f"[[{self.names[name]}:[a-zA-Z0-9_-]+]]"

    def forget_values(self) -> None:
        self.names = {name: each for name, each in self.names.items() if name[0] == "#"}


def check_lines(output: str) -> Iterator[str]:
    captures, follows = _Captures(), False
    for line in _SCHEDULE.sub("\n", unwrapped(output)).splitlines():
        line = re.sub(r"\s+// (pred:|\d+ preds:|no predecessors).*", "", line)
        if not line.strip():
            follows = False
        elif opening := _OPENING.match(line):
            captures.forget_values()
            yield f"// CHECK-LABEL: {_literal(opening[0])}("
            yield f"// CHECK-SAME:      {captures.line(line[opening.end() + 1 :])}"
            follows = True
        else:
            yield f"// {'CHECK-NEXT:' if follows else 'CHECK:':12} {captures.line(line)}"
            follows = follows and line != "}"


def lit_test(command: str, comment: str, program: str, output: str) -> str:
    return "\n".join(
        [f"// RUN: {command} | FileCheck %s", "", f"// {comment}", "", *check_lines(output), unwrapped(program)]
    )


def refusal_test(command: str, comment: str, program: str, error: str) -> str:
    """`not` takes an error for a pass, and a crash for a failure."""
    lines = [
        f"// RUN: not {command} 2>&1 | FileCheck %s",
        "",
        f"// {comment}",
        "",
        f"// CHECK: error: {_literal(error)}",
    ]
    return "\n".join([*lines, unwrapped(program)])
