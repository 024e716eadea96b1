"""Inlines `#name = ...` and `!name = ...` aliases, so that equal attributes have equal text.

Aliases can nest to an exponential length (LLVM's debug info does). A long one therefore stays an
alias, under a name made from its content, which keeps the same property.
"""

import hashlib
import re

from .syntax import STRING, ParseError

_LONGEST_INLINED = 1000
_FLAT = ("affine_map<", "affine_set<", "dense<")
"""These do not nest, and an op's meaning needs them whole."""
_DEFINITION = re.compile(r"^([#!][A-Za-z_][\w$.-]*) *= *(\S[^\n]*)", re.MULTILINE)
_REFERENCE = re.compile(rf"{STRING}|//[^\n]*|[#!][A-Za-z_](?:[\w$.]|-(?!>))*+(?!<)")


def inline_aliases(text: str) -> tuple[str, dict[str, str]]:
    """The text without its definitions, line numbers intact, and the aliases that were kept."""
    if not text.startswith(("#", "!")) and "\n#" not in text and "\n!" not in text:
        return text, {}
    meaning: dict[str, str] = {}
    kept: dict[str, str] = {}

    def substitute(match: re.Match[str]) -> str:
        name = match[0]
        if name.startswith("//"):
            return ""
        found = meaning.get(name, name)
        # Inside `loc(...)`, an alias stands for a location without its own `loc(` and `)`.
        if found.startswith("loc(") and _within_location(match):
            return found[4:-1]
        return found

    for definition in _DEFINITION.finditer(text):
        name, value = definition[1], _REFERENCE.sub(substitute, definition[2]).strip()
        if name in meaning:
            raise ParseError(f"alias {name} is defined twice", text, definition.start())
        if len(value) > _LONGEST_INLINED and not value.startswith(_FLAT):
            digest = hashlib.sha256(value.encode(errors="replace")).hexdigest()
            meaning[name] = f"{name[0]}long_{digest[:16]}"
            kept[meaning[name]] = value
        else:
            meaning[name] = value
    return _REFERENCE.sub(substitute, _DEFINITION.sub("", text)), kept


def _within_location(match: re.Match[str]) -> bool:
    text = match.string
    start = text.rfind("loc(", text.rfind("\n", 0, match.start()) + 1, match.start())
    before = re.sub(STRING, "", text[start : match.start()])
    return start >= 0 and before.count("(") > before.count(")")
