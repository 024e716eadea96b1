"""Scanning the text of types and attributes without knowing what they mean."""

import re

STRING = r'"(?:[^"\\\n]|\\.)*+"'
_SPACE = re.compile(r"(?:\s+|//[^\n]*)*+")
# `->`, `>=` and `<=` hold angle brackets that do not nest. `>=` is one only after a space.
_TOKEN = re.compile(rf'{STRING}|->|(?<= )[<>]=|[][<>(){{}},"]')
_CLOSER = {"(": ")", "[": "]", "{": "}", "<": ">"}
# Most lists nest no deeper than this, and a match per item is quicker than a step per bracket.
_ANGLED = r"(?<=\w)<[\w ,:?]*+>(?!=)"
_PLAIN_ITEM = re.compile(rf'(?:[\w :=.+#@]++|->?|{_ANGLED}|"\w*+"|\((?:[\w ,]++|{_ANGLED})*+\))++')
_PLAIN_ITEMS = rf"{_PLAIN_ITEM.pattern}(?:,{_PLAIN_ITEM.pattern})*+"
_PLAIN_LIST = re.compile(rf"\((?=\w){_PLAIN_ITEMS}\)|\{{(?=\w){_PLAIN_ITEMS}\}}")
_TYPE_NAME = re.compile(r"!?[A-Za-z_][\w$.]*")
_ENTRY = re.compile(rf"({STRING}|[A-Za-z_][\w$.]*)\s*(?:=\s*(.+))?", re.DOTALL | re.ASCII)


class ParseError(ValueError):
    """The text is not generic-form MLIR, or is past a limit."""

    def __init__(self, problem: str, text: str = "", position: int = 0) -> None:
        self.problem = problem
        line = text.count("\n", 0, position) + 1
        super().__init__(f"line {line}: {problem}" if text else problem)


def skip_space(text: str, position: int) -> int:
    """Past any white space and comments."""
    match = _SPACE.match(text, position)
    assert match
    return match.end()


def scan_list(text: str, start: int) -> tuple[list[str], int]:
    """The comma-separated items in the bracket that opens at `start`, and the position after it."""
    if plain := _PLAIN_LIST.match(text, start):
        return list(map(str.strip, _PLAIN_ITEM.findall(text, start + 1, plain.end() - 1))), plain.end()
    items: list[str] = []
    expected: list[str] = []
    begin = start + 1
    for match in _TOKEN.finditer(text, start):
        token = match[0]
        if token in _CLOSER:
            expected.append(_CLOSER[token])
        elif token == ",":
            if len(expected) == 1:
                items.append(text[begin : match.start()].strip())
                begin = match.end()
        elif len(token) == 1:
            if not expected or token != expected.pop():
                raise ParseError(f"unbalanced {token!r}", text, match.start())
            if not expected:
                last = text[begin : match.start()].strip()
                return [*items, last] if last or items else [], match.end()
    raise ParseError(f"{text[start : start + 1]!r} is never closed", text, start)


def scan_type(text: str, start: int) -> int:
    """The position after the type that begins at `start`."""
    if text.startswith("(", start):
        return scan_function_type(text, start)[2]
    name = _TYPE_NAME.match(text, start)
    if not name:
        raise ParseError("expected a type", text, start)
    return scan_list(text, name.end())[1] if text.startswith("<", name.end()) else name.end()


def scan_function_type(text: str, start: int = 0) -> tuple[list[str], list[str], int]:
    """Inputs, results, and the position after them."""
    if not text.startswith("(", start):
        raise ParseError("expected a function type", text, start)
    inputs, position = scan_list(text, start)
    position = skip_space(text, position)
    if not text.startswith("->", position):
        raise ParseError("expected '->'", text, position)
    position = skip_space(text, position + 2)
    if text.startswith("(", position):
        results, end = scan_list(text, position)
        return inputs, results, end
    end = scan_type(text, position)
    return inputs, [text[position:end]], end


def scan_dictionary(text: str, start: int) -> tuple[dict[str, str], int]:
    items, end = scan_list(text, start)
    entries: dict[str, str] = {}
    for item in items:
        entry = _ENTRY.fullmatch(item)
        if not entry:
            raise ParseError(f"expected an attribute, found {item[:40]!r}", text, start)
        entries[entry[1]] = entry[2] or ""
    return entries, end


def function_type(inputs: list[str], results: list[str]) -> str:
    if len(results) == 1 and not results[0].startswith("("):
        return f"({', '.join(inputs)}) -> {results[0]}"
    return f"({', '.join(inputs)}) -> ({', '.join(results)})"
