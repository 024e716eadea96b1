"""Says, for each profile, how many generated programs are judged under a whole lowering, and what is found."""

import re
from collections import Counter

from common import arguments, target_named

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.passes.catalogue import avoided_by
from mlirfuzz.fuzz.passes.lowering_passes import whole_lowering
from mlirfuzz.fuzz.search.drawing import limits_for
from mlirfuzz.fuzz.wording.reasons import words
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.core.profiles import PROFILES
from mlirfuzz.generators.programs import Limits, generate


def outcome(report):
    if report.findings:
        finding = report.findings[0]
        return "outside a contract" if "contract" in finding.extra else "judged" if report.judged else finding.kind
    if report.judged:
        return "judged"
    return f"refused: {report.refused[:70]}" if report.refused else words(report.inconclusive[0])


def main():
    options = arguments(__doc__.partition("\n")[0], programs=100, profiles="", seed=0, verbose=0)
    with target_named(options.target, timeout=3) as target:
        checker, shares, culprits = Checker(target), {}, Counter()
        for profile in (name for name in PROFILES if re.match(options.profiles, name)):
            pipeline = tuple(
                target.available(
                    whole_lowering(tensors=bool(re.search("tensors|linalg|vectors|transfers|masks|shapes", profile)))
                )
            )
            read = limits_for([target])
            limits = Limits(read.release, read.missing_dialects, avoided_by(pipeline), read.newest)
            programs = [
                generate(seeded_bytes(options.seed, profile, i), profile, limits) for i in range(options.programs)
            ]
            reports = checker.check([Case(each.module, reference=each.reference) for each in programs], pipeline)
            counts = Counter(map(outcome, reports))
            shares[profile] = counts.pop("judged", 0) / len(reports)
            print(f"{profile}: {shares[profile]:.0%} judged. Not: {dict(counts.most_common(4))}", flush=True)
            for finding in checker.blame([each for report in reports for each in report.findings[:1]]):
                if "contract" not in finding.extra:
                    culprits[finding.kind, finding.passes if len(finding.pipeline) == 1 else "(no one pass)"] += 1
        print(f"{len(shares)} profiles: {sum(shares.values()) / len(shares):.1%} judged in all")
        print("Below 90%:", {name: f"{share:.0%}" for name, share in shares.items() if share < 0.9})
        print("Findings by their guilty pass:", *(f"\n    {n} {' in '.join(key)}" for key, n in culprits.most_common()))


if __name__ == "__main__":
    main()
