"""Programs per CPU second of this checkout, as a share of those of an earlier commit.

Both run the same campaigns at the same time, so that a busy machine slows them alike. Closed forms count here, on
both sides, since the first release does not tell them from programs.
"""

import os
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from common import arguments, cpu_seconds
from discovery import campaign

ROOT = Path(__file__).resolve().parents[1]


def seconds(parent, flags):
    settings = {"PYTHONPATH": str(parent), "PYTHONPYCACHEPREFIX": f"{parent}/bytecode", "PYTHONDONTWRITEBYTECODE": ""}
    start = cpu_seconds()
    campaign(*flags, "--no-reduce", "-j", 1, env=os.environ | settings)
    return cpu_seconds() - start


def main():
    options = arguments(__doc__.partition("\n")[0], commit="dd9061d", programs=6000, turns=2)
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(2) as pool:
        parents = then, now = Path(scratch, "then"), Path(scratch, "now")
        for parent in parents:
            parent.mkdir()
        archive = subprocess.check_output(["git", "archive", "--prefix=mlirfuzz/", options.commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", then], input=archive, check=True)
        (now / "mlirfuzz").symlink_to(ROOT)
        for name in ("cse", "canonicalize"):
            flags = ("--target", options.target, "--pipeline", name, "--programs")
            list(pool.map(seconds, parents, [(*flags, 50)] * 2))  # so that both have their bytecode
            turns = [
                list(pool.map(seconds, parents, [(*flags, options.programs, "--seed", n)] * 2))
                for n in range(options.turns)
            ]
            before, after = (options.programs * options.turns / sum(column) for column in zip(*turns, strict=True))
            print(f"{name}: {after:.0f}/s, {after / before:.0%} of {options.commit}'s {before:.0f}/s", flush=True)


if __name__ == "__main__":
    main()
