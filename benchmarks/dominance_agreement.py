"""Holds our dominance against MLIR's verifier on placed uses, and against its analyses on the same graphs."""

from collections import Counter

from common import arguments, batches, target_named

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.generators.builders.placed_uses import placed_use
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.oracle.analysis.dominance import Dominance


def main():
    options = arguments(__doc__, programs=20_000, seed=0)
    counts = Counter()
    with target_named(options.target) as target:
        checker = Checker(target, ["dominance"])
        for batch in batches(options.programs):
            uses = [placed_use(seeded_bytes(options.seed, index)) for index in batch]
            cases = [Case(use.module) for use in uses]
            for use, report in zip(uses, checker.check(cases, ()), strict=True):
                legal = Dominance().verifier_accepts(use.value, use.user)
                counts["legal uses, whose graphs were compared in full" if legal else "illegal uses"] += 1
                counts.update(f"finding: {finding.signature.text}" for finding in report.findings)
                counts.update(f"unchecked: {reason}" for reason in [*report.inconclusive, report.rejected] if reason)
    print(target.name, target.version, dict(counts))


if __name__ == "__main__":
    main()
