"""Holds the interpreter against MLIR's JIT, on every input for which a generated program is defined."""

from collections import Counter

from common import arguments, target_named

from mlirfuzz.fuzz.checks import Case, Checker, jit
from mlirfuzz.fuzz.passes.pipeline import Pass
from mlirfuzz.fuzz.targets.native import run_natively
from mlirfuzz.fuzz.wording.witness import arguments_text
from mlirfuzz.generators.builders.harness import Unavailable
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.core.profiles import PROFILES
from mlirfuzz.generators.programs import Limits, generate
from mlirfuzz.oracle.execution.differences import refines
from mlirfuzz.oracle.execution.floats import least_normal
from mlirfuzz.oracle.execution.interpreter import Interpreter
from mlirfuzz.oracle.execution.refinement import Effort, proves_nothing
from mlirfuzz.oracle.ir.symbols import argument_types


def explain(target, program, args):
    """Why native code differs on one input, or None if it does not."""
    native = run_natively(target, program.module, "main", [args])
    if not isinstance(native, str) and refines(jit.interpreted(program.module, "main", args), native[0]):
        return None
    types = argument_types(program.reference.functions["main"])
    case = Case(program.module, call=("main", arguments_text(args, types)), effort=Effort(0, 100_000, 0))
    for name in ("convert-scf-to-cf", "arith-expand"):
        if Checker(target).check([case], (Pass(name, "", ()),))[0].findings:
            return f"the JIT's own {name} miscompiles it"
    values = Interpreter(program.module).run(program.reference.functions["main"], args, 100_000).values
    divisions = [op for op in program.module.op.walk() if op.name in ("index.ceildivs", "index.floordivs")]
    if any(values.get(op.operands[0]) == -(2**63) for op in divisions):
        return "the JIT's lowering of index.ceildivs negates the minimum"
    if any(
        value.type == "bf16" and isinstance(x, float) and 0 < abs(x) < least_normal("bf16")
        for value, x in values.items()
    ):
        return "x86's conversion to bf16 flushes a subnormal to zero"
    return "unexplained"


def main():
    options = arguments(__doc__, programs=5_000, seed=0, only="")
    counts, profiles = Counter(), list(PROFILES)
    with target_named(options.target) as target:
        # The JIT links no external function, and cannot lower control flow inside an alloca_scope.
        limits = Limits(target.major, damping={"external-call": 0, "graph-regions": 0, "alloca-scope": 0})
        for index in map(int, options.only.split()) if options.only else range(options.programs):
            program = generate(seeded_bytes(options.seed, index), profiles[index % len(profiles)], limits)
            runs = program.reference.runs("main")
            inputs = [args for args, run in runs if not run.stop and not proves_nothing(run)]
            try:
                native = run_natively(target, program.module, "main", inputs)
            except Unavailable:
                counts["does not lower"] += 1
                continue
            verdict = "agrees"
            expected = [jit.interpreted(program.module, "main", args) for args in inputs]
            if isinstance(native, str) or not refines(expected, native):
                # One process ran all the inputs, and globals kept their values between them.
                verdict = next(filter(None, (explain(target, program, args) for args in inputs)), verdict)
            counts[verdict] += 1
            if verdict != "agrees":
                print(f"program {index}: {verdict}", flush=True)
    print(target.name, target.version, dict(counts))


if __name__ == "__main__":
    main()
