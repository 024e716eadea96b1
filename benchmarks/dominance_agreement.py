"""Holds our dominance against MLIR on placed uses."""

from common import arguments, batches, target_named

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.generators.choices import seeded_bytes
from mlirfuzz.generators.placed_uses import placed_use
from mlirfuzz.oracle.dominance import Dominance


def main():
    options = arguments(__doc__, programs=20_000, seed=0)
    illegal = disagreements = unchecked = 0
    with target_named(options.target) as target:
        checker = Checker(target, ["dominance"])
        for batch in batches(options.programs):
            uses = [placed_use(seeded_bytes(options.seed, index)) for index in batch]
            illegal += sum(not Dominance().verifier_accepts(use.value, use.user) for use in uses)
            for index, report in zip(
                batch, checker.check([Case(use.module) for use in uses], ()), strict=True
            ):
                disagreements += bool(report.findings)
                unchecked += bool(report.rejected or report.inconclusive)
                if report.findings or report.rejected:
                    print(f"program {index}: {report.rejected or report.findings[0].message}", flush=True)
    print(
        f"{target.name} {target.version}: {options.programs} uses, {illegal} illegal, "
        f"{disagreements} disagreements, {unchecked} unchecked"
    )


if __name__ == "__main__":
    main()
