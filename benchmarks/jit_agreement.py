"""Holds the interpreter against MLIR's JIT, on every input for which a generated program is defined.

It goes on until `--programs` have run natively. `--profiles` is a regular expression.
"""

import itertools
import math
import re
from collections import Counter

from common import arguments, target_named

from mlirfuzz.fuzz.checks import jit
from mlirfuzz.fuzz.targets.bufferizing import on_buffers
from mlirfuzz.fuzz.targets.native import lowering, run_natively
from mlirfuzz.generators.builders.harness import Unavailable, insulate
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.core.profiles import PROFILES
from mlirfuzz.generators.programs import Limits, generate
from mlirfuzz.oracle.execution.differences import Promises, refines
from mlirfuzz.oracle.execution.floats import least_normal
from mlirfuzz.oracle.execution.interpreter import Interpreter
from mlirfuzz.oracle.execution.reference import Effort, Reference, proves_nothing
from mlirfuzz.oracle.execution.refinement import judge
from mlirfuzz.oracle.execution.values import Shaped
from mlirfuzz.oracle.ir import parse
from mlirfuzz.oracle.ir.types import element_of, float_width
from mlirfuzz.oracle.models import liberties

# The JIT links no external function, cannot lower control flow inside an alloca_scope, and has no scalable vectors.
NOT_NATIVE = ("external-call", "graph-regions", "alloca-scope", "scalable-lanes", "vector-scalable", "wide-floats")


def agrees(target, module, args):
    native = run_natively(target, module, "main", [args])
    return not isinstance(native, str) and refines(jit.interpreted(module, "main", args), native[0])


def wrong_stage(target, module, args):
    """The pass of the lowering that changes the outcome, if native code agrees with us on what that pass made."""
    reference = Reference(module, Effort(0, 100_000, 0), first={"main": [args]}, only="main")
    buffers = on_buffers(target, module)
    if judge(reference, buffers, Promises(may_leak=True)).mismatch:
        return "bufferization"
    insulate(buffers)
    text = str(buffers)
    for each in lowering(target, text):
        text = target.run_one(text, (each,)).text
        if '"llvm.' in text:
            return None
        if mismatch := judge(reference, parse(text), Promises(may_leak=True)).mismatch:
            return each.name if mismatch.actual.stop or agrees(target, parse(text), args) else None
    return None


def explain(target, program, args):
    """Why native code differs on one input, or None if it does not."""
    if agrees(target, program.module, args):
        return None
    if name := wrong_stage(target, program.module, args):
        return f"the JIT's own {name} miscompiles it"
    run = Interpreter(program.module).run(program.reference.functions["main"], args, 100_000)
    ops = program.module.op.walk()

    def lanes(value):
        datum = run.values.get(value)
        return datum.elements if isinstance(datum, Shaped) else [datum]

    def floats(values, wanted):
        return [x for value in values if wanted(element_of(value.type)) for x in lanes(value) if isinstance(x, float)]

    def operands(*names):
        return [op.operands[0] for op in ops if op.name in names]

    if any(run.values.get(value) == -(2**63) for value in operands("index.ceildivs", "index.floordivs")):
        return "the JIT's lowering of index.ceildivs negates the minimum"
    if any(0 < abs(x) < least_normal("bf16") for x in floats(run.values, "bf16".__eq__)):
        return "x86's conversion to bf16 flushes a subnormal to zero"
    if any(op.get("roundingmode") for op in ops):
        return "the lowering ignores the rounding mode of truncf"
    if any(math.isnan(x) for x in floats(run.values, "f8E8M0FNU".__eq__)):
        return "APFloat takes the NaN of f8E8M0FNU for a number"
    if liberties.SPLITS_FMA(run):
        return "the lowering splits an fma, or rounds it twice"
    if "-0.0" in map(repr, floats(operands("math.expm1"), float_width)):
        return "expm1(-0.0) is lowered as exp(x) - 1"
    if any(x % 1 for x in floats(operands("arith.fptosi", "arith.fptoui"), lambda type: float_width(type) <= 8)):
        return "APFloat rounds a small float to the nearest integer"
    if any("imumf" in (op.get("kind") or "") and op.parent.name == "vector.mask" for op in ops):
        return "the lowering of a masked maximumf or minimumf has a wrong neutral value"
    return "unexplained"


def main():
    options = arguments(__doc__.partition("\n")[0], programs=5_000, seed=0, only="", profiles="")
    counts, left_out = Counter(), Counter()
    profiles = [name for name in PROFILES if re.match(options.profiles, name)]
    with target_named(options.target, timeout=3) as target:
        limits = Limits(target.major, damping=dict.fromkeys(NOT_NATIVE, 0))
        for index in map(int, options.only.split()) if options.only else itertools.count():
            program = generate(seeded_bytes(options.seed, index), profiles[index % len(profiles)], limits)
            runs = program.reference.runs("main")
            inputs = [args for args, run in runs if not run.stop and not proves_nothing(run)]
            try:
                native = run_natively(target, program.module, "main", inputs) if inputs else None
            except Unavailable as reason:
                left_out[re.sub(r"\d+", "N", str(reason))[:100]] += 1
                continue
            if native is None:
                left_out["no input is defined"] += 1
                continue
            verdict = "agrees"
            expected = [jit.interpreted(program.module, "main", args) for args in inputs]
            if isinstance(native, str) or not refines(expected, native):
                # One process ran all the inputs, and globals kept their values between them.
                verdict, args = next(((why, a) for a in inputs if (why := explain(target, program, a))), (verdict, ()))
            counts[verdict] += 1
            if verdict != "agrees":
                print(f"program {index}: {verdict}", flush=True)
            if verdict != "agrees" and (options.only or verdict == "unexplained"):
                print(target.run([str(program.module)], (), custom=True)[0].text, args, sep="")
                print(
                    jit.interpreted(program.module, "main", args),
                    run_natively(target, program.module, "main", [args]),
                    sep="\n",
                )
            if counts.total() >= options.programs:
                break
    print(target.name, target.version, dict(counts))
    print(f"{left_out.total()} more could not be run: {dict(left_out.most_common())}")


if __name__ == "__main__":
    main()
