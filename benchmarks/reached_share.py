"""The share of what upstream's own tests reach in MLIR that some campaigns have reached.

The yardstick is the blocks of MLIR's library that the tests of the CPU dialects run, less those that reading and
printing the same files runs. `--tests` is a copy of `mlir/test`. Each RUN line's first command counts, unless it names
a test pass. `--campaigns` are folders; without any, a default campaign of `--time` is run, with `--flags`.
"""

import contextlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import arguments, target_named

from mlirfuzz.fuzz.campaign.learned import COVERAGE
from mlirfuzz.fuzz.campaign.store import Store
from mlirfuzz.fuzz.errors import UserError
from mlirfuzz.fuzz.inputs.commands import Flow
from mlirfuzz.fuzz.inputs.lit import run_lines
from mlirfuzz.fuzz.inputs.plans import Planner
from mlirfuzz.fuzz.targets import executable_of
from mlirfuzz.fuzz.targets.coverage.meter import BlockMeter

DIALECTS = "Affine Arith Bufferization ControlFlow Func Index Linalg Math MemRef SCF Tensor UB Vector"
ANY = "|".join(DIALECTS.split())
FOLDERS = re.compile(rf"Transforms/|Dialect/({ANY})/|Conversion/({ANY})To({ANY}|LLVM|Standard|Funcs|Libm)/")


def commands(path, help):
    with contextlib.suppress(UserError):
        for end in Flow(help, str(path)).follow(run_lines(path.read_text())).ends:
            flags = [
                str(flag).replace("%s", str(path)).replace("%S", str(path.parent))
                for flag in end.chain()[0].flags
                if flag.name != "o" and not (help.is_option(flag.name) and help.role(flag) == "outside")
            ]
            if not any(re.search(r"(?<![\w-])(--)?test-", flag) or help.outside_in(flag) for flag in flags):
                yield flags


def yardstick(target, tests):
    """For each block of the build, whether it counts."""
    help, paths = Planner(target).help, sorted(tests.rglob("*.mlir"))
    runs = [(p, flags) for p in paths if FOLDERS.match(str(p.relative_to(tests))) for flags in commands(p, help)]
    with contextlib.closing(BlockMeter(executable_of(target))) as meter:
        counts = np.zeros(meter.size, bool)
        for path in dict.fromkeys(path for path, _ in runs):
            meter.reached_by(["--split-input-file", "--allow-unregistered-dialect"], path.read_text())
        for path, flags in runs:
            counts[meter.reached_by([*flags, "--mlir-disable-threading"], path.read_text())] = True
        if len(meter.files) > 1:
            counts[: len(meter.files[0].offsets)] = False  # the tool's own file, with its test passes
        return counts


def report(folder, counts):
    with contextlib.closing(Store(Path(folder))) as store:
        (blocks,) = (each.blocks for name in store.targets() for each in store.recall(name, COVERAGE).values())
    hit = blocks.reached & counts
    print(f"{folder}: {blocks.reached.sum():,} blocks, and {hit.sum() / counts.sum():.1%} of the {counts.sum():,}")
    missed, every = (
        np.bincount(blocks.dialects[each], minlength=len(blocks.names)) for each in (counts & ~hit, counts)
    )
    worst = np.argsort(-missed)[:12]
    print("    Missed:", ", ".join(f"{blocks.names[i]} {missed[i]:,} of {every[i]:,}" for i in worst), flush=True)


def main():
    options = arguments(__doc__.partition("\n")[0], tests="", campaigns="", time="10m", flags="")
    with target_named(options.target) as target:
        counts = yardstick(target, Path(options.tests))
    for folder in options.campaigns.split():
        report(folder, counts)
    if not options.campaigns:
        with tempfile.TemporaryDirectory() as folder:
            command = [
                sys.executable,
                "-m",
                "mlirfuzz.fuzz.cli",
                "run",
                "--target",
                options.target,
                "-j1",
                "--exit-zero",
            ]
            flags = ["--time", options.time, "--out", folder, *options.flags.split()]
            subprocess.run([*command, *flags], check=True, capture_output=True)
            report(folder, counts)


if __name__ == "__main__":
    main()
