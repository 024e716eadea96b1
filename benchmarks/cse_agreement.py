"""Holds the CSE model against MLIR on generated programs, and describes those programs."""

from collections import Counter

from common import arguments, batches, target_named

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.programs import Limits, generate
from mlirfuzz.oracle.analysis.dominance import has_cycle
from mlirfuzz.oracle.execution.stops import Undefined


def main():
    options = arguments(__doc__, programs=100_000, seed=0, profile="cse")
    with target_named(options.target) as target:
        checker, pipeline = Checker(target, ["cse"]), target.resolve(parse_pipeline("cse"))
        limits = Limits(target.major, target.missing_dialects(["index", "ub", "affine"]))
        counts = Counter()
        for batch in batches(options.programs):
            programs = [generate(seeded_bytes(options.seed, index), options.profile, limits) for index in batch]
            reports = checker.check([Case(program.module) for program in programs], pipeline)
            for index, program, report in zip(batch, programs, reports, strict=True):
                ops = program.module.op.walk()
                graphs = [region for op in ops for region in op.regions if len(region.blocks) > 1]
                runs = [run for _, run in program.reference.runs("main")]
                counts["ops"] += len(ops)
                counts["verify"] += not report.rejected
                counts["model equals MLIR"] += not (report.findings or report.inconclusive or report.rejected)
                counts["changed by CSE"] += report.changed
                counts["several blocks"] += bool(graphs)
                counts["back edge"] += any(map(has_cycle, graphs))
                counts["nested regions"] += any(op.regions and op.name.startswith("scf.") for op in ops)
                counts["mostly defined"] += 2 * sum(isinstance(run.stop, Undefined) for run in runs) < len(runs)
                if report.findings or report.inconclusive or report.rejected:
                    said = report.findings[0].detail if report.findings else report.inconclusive or report.rejected
                    print(f"program {index}: {said}", flush=True)
    print(f"{target.name} {target.version}: {counts.pop('ops') / options.programs:.0f} ops per program")
    for name, count in counts.items():
        print(f"  {name:20}{count:8} {count / options.programs:8.1%}")


if __name__ == "__main__":
    main()
