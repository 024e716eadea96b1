"""The command line. Commands import what they need when they run, which keeps `--help` quick."""

import contextlib
import gc
import io
import itertools
import json
import sys
from pathlib import Path
from typing import NoReturn

from ..errors import UserError
from .app import app


def main() -> None:
    gc.set_threshold(100_000, 10, 10)  # IR is many small objects that live until the end
    if isinstance(stdout := sys.stdout, io.TextIOWrapper):
        stdout.reconfigure(errors="backslashreplace")  # a file's name may be any bytes
    try:
        app(prog_name="mlirfuzz")
    except UserError as error:
        print("error: " + str(error).replace("\n", "\n       "), file=sys.stderr)
        _fail(str(error), 2)
    except SystemExit as ending:
        # Typer has shown a usage error. Its class lives in another module from one release to the next.
        if ending.code == 2 and (message := getattr(ending.__context__, "format_message", None)):
            _fail(message(), 2)
        raise
    except Exception as error:
        import traceback

        traceback.print_exc()
        message = "this is a fault in mlirfuzz itself, not in your input or in MLIR"
        print(f"error: {message}", file=sys.stderr)
        _fail(f"{message}: {type(error).__name__}: {error}", 3)


def _fail(message: str, status: int) -> NoReturn:
    if _wants_json(sys.argv[1:]):
        print(json.dumps({"error": message}, indent=1))
    sys.exit(status)


def _wants_json(args: list[str]) -> bool:
    """From the words themselves, since the error may be that they do not parse."""
    for before, word in itertools.pairwise(["", *itertools.takewhile(lambda word: word != "--", args)]):
        if word == "--json" and before != "--target-arg":
            return True
        if before == "--config" or word.startswith("--config="):
            from ..triage.known import read_toml

            with contextlib.suppress(UserError):
                if read_toml(Path(word.removeprefix("--config="))).get("json") is True:
                    return True
    return False
