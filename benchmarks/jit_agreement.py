"""Holds the interpreter against MLIR's JIT, on every input for which a generated program is defined."""

from collections import Counter

from common import arguments, batches, target_named

from mlirfuzz.fuzz import jit
from mlirfuzz.generators.choices import seeded_bytes
from mlirfuzz.generators.profiles import PROFILES
from mlirfuzz.generators.programs import Limits, generate
from mlirfuzz.oracle.refinement import proves_nothing, refines


def main():
    options = arguments(__doc__, programs=5_000, seed=0, first=0)
    counts, profiles = Counter(), list(PROFILES)
    with target_named(options.target) as target:
        # The JIT links no external function, and cannot lower control flow inside an alloca_scope.
        limits = Limits(target.major, damping={"external-call": 0, "graph-regions": 0, "alloca-scope": 0})
        for index in (options.first + i for batch in batches(options.programs) for i in batch):
            program = generate(seeded_bytes(options.seed, index), profiles[index % len(profiles)], limits)
            runs = program.reference.runs("main")
            inputs = [args for args, run in runs if not run.stop and not proves_nothing(run)]
            try:
                native = jit.run_natively(target, program.module, "main", inputs)
            except jit.Unavailable as reason:
                counts[str(reason)[:90]] += 1
                continue
            expected = [jit.interpreted(program.module, "main", args) for args in inputs]
            agrees = not isinstance(native, str) and refines(expected, native)
            counts["agree" if agrees else "disagree"] += 1
            counts["inputs"] += len(inputs)
            if not agrees:
                print(f"program {index} disagrees; it has {', '.join(sorted(program.features))}", flush=True)
    print(target.name, target.version, dict(counts))


if __name__ == "__main__":
    main()
