"""Says, for each profile, how many generated programs are judged under a whole lowering, and what is found.

The programs are those of a campaign, which leaves out the ops that upstream cannot bufferize or lower.
A program on which a pass crashes or leaves invalid IR has no output to judge, and is counted apart.
"""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from common import arguments, target_named

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.checks.checker import WITNESS
from mlirfuzz.fuzz.passes.catalogue import avoided_by
from mlirfuzz.fuzz.passes.lowering_passes import whole_lowering
from mlirfuzz.fuzz.search.drawing import limits_for
from mlirfuzz.fuzz.triage.reproducer import reproducer_text
from mlirfuzz.fuzz.wording.reasons import words
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.core.profiles import PROFILES
from mlirfuzz.generators.programs import generate

FAILURES = ("crash", "hang", "invalid-ir")


def outcome(report):
    for finding in report.findings[:1]:
        return "outside a contract" if "contract" in finding.extra else "judged" if report.judged else finding.kind
    if report.judged:
        return "judged"
    return f"refused: {report.refused[:70]}" if report.refused else words(report.inconclusive[0])


def main():
    options = arguments(__doc__.partition("\n")[0], programs=100, profiles="", seed=0, findings="")
    with target_named(options.target, timeout=3) as target:
        checker, totals, culprits = Checker(target), {}, Counter()
        limits = replace(limits_for([target]), damping=avoided_by(whole_lowering()))
        for profile in (name for name in PROFILES if re.match(options.profiles, name)):
            seeds = (seeded_bytes(options.seed, profile, i) for i in range(options.programs))
            cases = [
                Case(each.module, reference=each.reference)
                for seed in seeds
                for each in [generate(seed, profile, limits)]
            ]
            counts = totals[profile] = Counter()
            for tensors in (False, True):
                some = [
                    case
                    for case in cases
                    if any(v.type.startswith("tensor") for v in case.module.op.values()) == tensors
                ]
                reports = checker.check(some, tuple(target.available(whole_lowering(tensors=tensors))))
                counts.update(map(outcome, reports))
                for finding in checker.blame([each for report in reports for each in report.findings[:1]], WITNESS):
                    guilty = finding.passes if len(finding.pipeline) == 1 else "(no one pass)"
                    if "contract" not in finding.extra:
                        culprits[finding.kind, guilty] += 1
                        if options.findings:
                            name = f"{finding.kind}-{guilty.strip('()')}-{culprits[finding.kind, guilty]}.mlir"
                            Path(options.findings, name).write_text(reproducer_text(target, finding, finding.program))
            print(f"{profile}: {dict(counts.most_common(5))}", flush=True)
        for what, apart in (("all programs", ()), ("those without a crash or invalid IR", FAILURES)):
            shares = {
                name: each["judged"] / (each.total() - sum(each[kind] for kind in apart))
                for name, each in totals.items()
            }
            print(f"Of {what}, {sum(shares.values()) / len(shares):.1%} are judged over {len(shares)} profiles.")
            print("    Below 90%:", {name: f"{share:.0%}" for name, share in shares.items() if share < 0.9})
        print("Findings by their guilty pass:", *(f"\n    {n} {' in '.join(key)}" for key, n in culprits.most_common()))


if __name__ == "__main__":
    main()
