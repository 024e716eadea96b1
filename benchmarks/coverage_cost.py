"""What coverage costs after its first minute: the CPU time of the same programs with and without it.

A default campaign runs for `--warm`. Then two copies of its folder go on under the random engine, which gives both the
same programs. Nothing is reduced, since that takes no coverage and would only dilute its cost.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from common import arguments, cpu_seconds


def seconds_of(options, folder, *flags):
    command = [sys.executable, "-m", "mlirfuzz.fuzz.cli", "run", "--target", options.target, "-j1", "--exit-zero"]
    start = cpu_seconds()
    flags += ("--engine", "random", "--no-reduce", "--out", folder, *options.flags.split())
    subprocess.run([*command, *map(str, flags)], check=True, capture_output=True)
    return cpu_seconds() - start


def main():
    options = arguments(__doc__.partition("\n")[0], warm="60s", programs=8000, turns=2, flags="")
    spent = {"--coverage": 0, "--no-coverage": 0}
    with tempfile.TemporaryDirectory() as scratch:
        seconds_of(options, Path(scratch, "warm"), "--time", options.warm, "--seed", 0)
        for turn in range(1, options.turns + 1):
            for flag in sorted(spent, reverse=turn % 2):
                folder = shutil.copytree(Path(scratch, "warm"), Path(scratch, f"{turn}{flag}"))
                spent[flag] += seconds_of(options, folder, "--programs", options.programs, "--seed", turn, flag)
    measured, bare = spent.values()
    print(f"{measured:.1f} s with coverage and {bare:.1f} s without: {measured / bare - 1:+.1%}")


if __name__ == "__main__":
    main()
