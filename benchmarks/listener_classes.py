"""Traces generated programs, and counts the violations by invariant and culprit."""

from collections import Counter

from common import arguments, batches, cpu_seconds, target_named

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.fuzz.targets.probe import probe_of
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.programs import Limits, generate


def main():
    options = arguments(__doc__, programs=20_000, seed=0, passes="cse canonicalize")
    for name in options.passes.split():
        counts = Counter()
        with target_named(options.target) as target:
            probe_of(target)  # compiling it is not part of the rate
        start = cpu_seconds()
        with target_named(options.target, 0.5) as target:
            pipeline, checker = target.resolve(parse_pipeline(name)), Checker(target, ["listener"])
            limits = Limits(target.major, damping={"spin-loops": 0})  # these hang the greedy driver
            for batch in batches(options.programs, 100):
                profile = "cse" if name == "cse" else "default"
                cases = [Case(generate(seeded_bytes(options.seed, i), profile, limits).module) for i in batch]
                for report in checker.check(cases, pipeline):
                    counts.update(
                        [f.signature.text if f.kind == "listener" else f"({f.kind})" for f in report.findings]
                    )
                    counts.update(f"({reason})" for reason in report.inconclusive)
        print(f"{name} on {target.version}: {options.programs / (cpu_seconds() - start):.0f} programs per CPU second")
        for signature, count in counts.most_common():
            print(f"{count:8}  {signature}", flush=True)


if __name__ == "__main__":
    main()
