"""`mlirfuzz run`."""

import secrets
import shlex
import time
from pathlib import Path

from ..campaign.run import Campaign
from ..campaign.settings import Progress, Settings
from ..campaign.store import short_title
from ..checks.findings import Json
from ..targets import iree
from .output import conclude, counted, finding_text, note, summary_of
from .status import StatusLine


def random_seed() -> int:
    return secrets.randbelow(10**9)


def fresh_folder() -> Path:
    return Path("mlirfuzz-out", f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}")


def run(settings: Settings, as_json: bool, *, strict: bool, exit_zero: bool) -> int:
    status, found = StatusLine(), list[Json]()

    def on_progress(progress: Progress) -> None:
        rate = progress.programs / max(progress.seconds, 0.1)
        counts = f"{counted(progress.programs, 'program')} ({rate:,.0f}/s), {counted(len(found), 'finding')}"
        status.show(f"{progress.seconds:.0f} s: {counts}")

    def on_bug(entry: Json) -> None:
        found.append(entry)
        status.say(f"found {entry['id']}: {short_title(entry)}{' (known)' * bool(entry['known'])}")

    campaign = Campaign(settings, on_progress, on_bug, note)
    target = campaign.progress.target
    note(f"Fuzzing {target['name']} (MLIR {target['version']}) with seed {settings.seed}, into {settings.out}")
    for name, reason in campaign.progress.skipped.items():
        note(f"skipping {name}: {reason}")
    with status:
        progress = campaign.run()
    total = progress.total()
    document = summary_of(total, target, progress.programs, progress.seconds, progress.findings)
    passes = {name: tally.to_json() for name, tally in sorted(progress.tallies.items())}
    document |= {"seed": settings.seed, "out": str(settings.out), "passes": passes, "skipped": progress.skipped}
    document["closed_forms"] = progress.closed_forms
    document["coverage"] = progress.coverage.to_json()
    document["idle_passes"] = progress.idle
    document["behind_known"] = progress.behind.to_json()
    document |= {"baseline": progress.baseline} if progress.baseline else {}
    new = [entry for entry in progress.findings if (entry["new"] or progress.baseline) and not entry["known"]]
    if not as_json:
        print(_table(progress))
        if progress.coverage.is_measured:
            print(f"In this campaign so far: {progress.coverage.summary()}")
        if behind := progress.behind.ran:
            again = f"{counted(behind, 'failing program')} ran again with the known wrong patterns switched off"
            print(f"{again}, and {progress.behind.failed:,} still failed")
        for entry in sorted(progress.findings, key=lambda entry: entry in new):
            print(finding_text(entry, entry["reproducer"]))
        if total.judged and not (total.changed or total.failed or progress.baseline):
            print("No pass changed any program, so none had a chance to go wrong")
    error = progress.broken
    if not (error or progress.findings or campaign.stopping):
        error = total.emptiness() if total.ran else "nothing could be checked: the time was too short"
    addendum = f"; {len(new)} new" if progress.findings else ""
    falls_short = conclude(total, document, error, as_json=as_json, strict=strict, addendum=addendum)
    if new and not progress.baseline and settings.target.name != iree.NAME:
        replay = shlex.join(["mlirfuzz", "replay", str(settings.out), "--target", iree.NAME])
        note(f"A newer MLIR may have fixed {'them' if new[1:] else 'it'}. Before you file, try: {replay}")
    return 2 if error else 1 if new and not exit_zero else 2 if falls_short else 0


def _table(progress: Progress) -> str:
    width = max(map(len, ["pass", *progress.tallies]))
    lines = [
        f"{'pass':{width}} {'ran':>9} {'judged':>8} {'changed':>8} {'failed':>8} {'refused':>8} {'inconclusive':>13}"
    ]
    for name, tally in sorted(progress.tallies.items()):
        shares = [
            n / max(tally.ran, 1)
            for n in (tally.judged, tally.changed, tally.failed, tally.refused, tally.inconclusive.total())
        ]
        lines.append(f"{name:{width}} {tally.ran:9,} " + "{:8.0%} {:8.0%} {:8.1%} {:8.1%} {:13.1%}".format(*shares))
    return "\n".join(lines) + "\n"
