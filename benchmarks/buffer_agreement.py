"""Holds the hoisting models against MLIR, and judges our deallocation and the legacy pass by running both."""

from collections import Counter

from common import arguments, batches, target_named

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.passes.catalogue import CATALOGUE
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.programs import Limits, generate
from mlirfuzz.oracle.execution.differences import Promises
from mlirfuzz.oracle.execution.refinement import judge
from mlirfuzz.oracle.models.deallocation import deallocate

# Upstream crashes on buffers in unreachable blocks, which leaves nothing to compare with.
DAMPING = {"rewrite": 0, "returned-buffers": 0, "unreachable": 0}


def verdict(report):
    if report.findings:
        return f"{report.findings[0].kind} {report.findings[0].signature.text}".strip()
    return next(iter([*report.inconclusive, *report.differences, report.refused or "equal"]))


def main():
    options = arguments(__doc__, programs=20_000, seed=0, deallocation=1, show="")
    counts = Counter()
    with target_named(options.target) as target:
        names = ["buffer-hoisting", "buffer-loop-hoisting", *["buffer-deallocation"] * options.deallocation]
        passes = target.available(CATALOGUE[name].variants()[0] for name in names)
        target.stack_of = lambda program, pipeline, crash: ""  # the count of crashes is enough here
        for batch in batches(options.programs):
            profiles = [("buffers", "buffers", "buffer-loops")[index % 3] for index in batch]
            made = [
                generate(seeded_bytes(options.seed, index), profile, Limits(target.major, damping=DAMPING))
                for index, profile in zip(batch, profiles, strict=True)
            ]
            cases = [Case(program.module, reference=program.reference) for program in made]
            for each in passes:
                for case, report in zip(cases, Checker(target).check(cases, (each,)), strict=True):
                    counts[each.name, verdict(report)] += 1
                    counts[each.name, "(changed)"] += report.changed
                    if options.show and options.show in verdict(report) and case.module.size() < 26:
                        print(each.name, target.run_one(case.text, (each,), custom=True).text)
            freed = [program.module.clone() for program in made] if options.deallocation else []
            for module in freed:
                for function in module.body.ops:
                    deallocate(function)
            for program, module, outcome in zip(made, freed, target.run(list(map(str, freed)), ()), strict=False):
                wrong = outcome.status != "ok" or judge(program.reference, module, Promises(True)).mismatch
                counts["our deallocation", "wrong" if wrong else "verifies, keeps the results, no heap fault"] += 1
    print(target.name, target.version)
    for (name, outcome), count in sorted(counts.items()):
        print(f"  {name:22}{count:7}  {outcome}")


if __name__ == "__main__":
    main()
