"""Per pass, from an empty corpus on one core: does a campaign find wrong code, and how many bugs in all?"""

import json
import subprocess
import sys
import tempfile

from common import arguments

PASSES = (
    "canonicalize int-range-optimizations loop-invariant-code-motion scf-for-loop-peeling "
    "scf-for-loop-range-folding affine-loop-coalescing convert-scf-to-cf"
)


def campaign(*flags, env=None):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "mlirfuzz.fuzz.cli", "run", "--json", "--exit-zero", "--out", folder]
        done = subprocess.run([*command, *map(str, flags)], capture_output=True, text=True, env=env)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def generated(result):
    """A closed form shares most of its work with the program that it is made from, so it does not count."""
    return result["programs"] - result["closed_forms"]


def main():
    options = arguments(__doc__, seconds=60, seed=1, passes=PASSES)
    for name in options.passes.split():
        flags = (
            "--target",
            options.target,
            "--pipeline",
            name,
            "--time",
            options.seconds,
            "--seed",
            options.seed,
        )
        result = campaign(*flags, "-j", 1)
        found = ", ".join(f"{finding['kind']} ({finding['ops']} ops)" for finding in result["findings"])
        print(f"{name:30}{generated(result):7} programs: {found or 'nothing'}", flush=True)


if __name__ == "__main__":
    main()
