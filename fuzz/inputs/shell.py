"""The commands in a line of shell. Nothing is executed, and no variable is expanded."""

import re
import shlex
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""\s+|\#(?:\s.*)?$|(?P<joint>\|\||&&|\|&?|;|&(?!>))|(?P<redirection>\d?[<>]&[\d-]?|[\d&]?>[>|]?|\d?<)"""
    r"""|(?P<word>(?:[^\s|&;<>"'\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+)|(?P<stray>.)""",
    re.DOTALL,
)


@dataclass
class Command:
    piped: bool = False
    """It reads what the command before it prints."""
    words: list[str] = field(default_factory=list[str])
    stdin: str | None = None
    stdout: str | None = None


def commands_in(line: str) -> list[Command]:
    """Raises ValueError for a quote that is left open."""
    commands = [Command()]
    redirection = ""
    for token in _TOKEN.finditer(line):
        command = commands[-1]
        if token["stray"]:
            raise ValueError("it ends in a backslash" if token[0] == "\\" else f"a {token[0]} is never closed")
        if token["joint"]:
            commands.append(Command(piped=token[0] in ("|", "|&")))
        elif token["redirection"]:
            redirection = "" if re.search(r"&[\d-]", token[0]) else token[0]
        elif token["word"]:
            word = "".join(shlex.split(token[0]))
            if word.endswith(")") and word.count(")") > word.count("(") and line.count("(") == line.count(")"):
                word = word if any("(" in each for each in command.words) else word[:-1]  # it ends a subshell
            if redirection in ("<", "0<"):
                command.stdin = word
            elif re.match("[1&]?>", redirection):
                command.stdout = word
            elif not redirection and (word := word if command.words else word.lstrip("({")) not in ("", "}"):
                command.words.append(word)
            redirection = ""
    return [command for command in commands if command.words]
