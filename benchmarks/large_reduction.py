"""Reduces a miscompile hidden in one long function, and in a large module under a long pipeline."""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

from common import arguments

from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.programs import Limits, generate
from mlirfuzz.oracle.ir import Module

INNOCENT = ("cse", "sccp", "symbol-dce", "loop-invariant-code-motion", "control-flow-sink")


def long_function(ops, name="main"):
    """A chain in which every op reaches the result, with a lossy cast round trip in the middle."""
    rng, lines, values = random.Random(0), [], ["%a", "%b"]
    for index in range(ops):
        if index == ops // 2:
            lines.append(
                f"%n = arith.index_cast {values[-1]} : index to i8\n%v{index} = arith.index_cast %n : i8 to index"
            )
        elif index % 9 == 0:
            lines.append(f"%v{index} = arith.constant {rng.randrange(999)} : index")
        else:
            left = values[-2] if index % 9 == 1 else values[-1]
            right = values[-1] if index % 9 == 1 else rng.choice(values[: min(len(values) - 1, ops // 2)])
            lines.append(f"%v{index} = arith.{rng.choice(('addi', 'xori', 'subi'))} {left}, {right} : index")
        values.append(f"%v{index}")
    return (
        f"func.func @{name}(%a: index, %b: index) -> index {{\n"
        + "\n".join(lines)
        + f"\nreturn {values[-1]} : index\n}}\n"
    )


def large_module(ops):
    limits = Limits(
        damping=dict.fromkeys(("casts", "index", "flags", "extended", "spin-loops", "division", "poison"), 0)
    )
    texts, size = [], 0
    while size < ops:
        (function,) = generate(seeded_bytes(len(texts)), "scalars", limits).module.body.ops
        function.props = {**function.props, "sym_name": f'"f{len(texts)}"'}
        size += Module.of([function]).size() - 1
        texts.append("\n".join(str(Module.of([function])).splitlines()[1:-1]) + "\n")
    texts.insert(len(texts) * 2 // 3, long_function(100, "guilty"))
    return "".join(texts)


def main():
    options = arguments(__doc__)
    passes = [INNOCENT[i % len(INNOCENT)] for i in range(19)]
    passes.insert(13, "canonicalize")
    for text, pipeline in ((long_function(800), "canonicalize"), (large_module(10_000), ",".join(passes))):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "in.mlir").write_text(text)
            command = [
                sys.executable,
                "-m",
                "mlirfuzz.fuzz.cli",
                "reduce",
                "in.mlir",
                "--target",
                options.target,
            ]
            subprocess.run([*command, "--pipeline", pipeline], cwd=folder, check=True, stderr=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
