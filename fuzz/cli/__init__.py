"""The command line. Commands import what they need when they run, which keeps `--help` quick."""

import gc
import sys

from ..errors import UserError
from .app import app


def main() -> None:
    gc.set_threshold(100_000, 10, 10)  # IR is many small objects that live until the end
    try:
        app(prog_name="mlirfuzz")
    except UserError as error:
        print("error: " + str(error).replace("\n", "\n       "), file=sys.stderr)
        sys.exit(2)
    except Exception:
        import traceback

        traceback.print_exc()
        print("error: this is a fault in mlirfuzz itself, not in your input or in MLIR", file=sys.stderr)
        sys.exit(3)
