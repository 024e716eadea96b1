"""`mlirfuzz run`."""

import re
import secrets
import time
from pathlib import Path

from ..campaign.run import Campaign, Progress, Settings
from ..errors import UserError
from ..findings import Json
from .output import counted, finding_text, note, print_json, summary, totals_text
from .status import StatusLine


def duration(text: str) -> float:
    parts = re.findall(r"(\d+\.?\d*) *([smh]?)", text)
    seconds = sum(float(number) * {"m": 60, "h": 3600}.get(unit, 1) for number, unit in parts)
    if not re.fullmatch(r"(\d+\.?\d* *[smh] *)+|\d+\.?\d*", text.strip()) or not seconds:
        raise UserError(f"'{text}' is no length of time. Try: --time 90s, 20m or 1h30m")
    return seconds


def random_seed() -> int:
    return secrets.randbelow(10**9)


def fresh_folder() -> Path:
    return Path("mlirfuzz-out", f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}")


def run(settings: Settings, as_json: bool) -> int:
    status, found = StatusLine(), list[Json]()

    def on_progress(progress: Progress) -> None:
        rate = progress.programs / max(progress.seconds, 0.1)
        counts = f"{counted(progress.programs, 'program')} ({rate:,.0f}/s), {counted(len(found), 'finding')}"
        status.show(f"{progress.seconds:.0f} s: {counts}")

    def on_bug(entry: Json) -> None:
        found.append(entry)
        status.say(f"found {entry['id']}: {entry['title'].removeprefix('[mlir] ')}{' (known)' * bool(entry['known'])}")

    campaign = Campaign(settings, on_progress, on_bug)
    target = campaign.progress.target
    note(f"Fuzzing {target['name']} (MLIR {target['version']}) with seed {settings.seed}, into {settings.out}")
    for name, reason in campaign.progress.skipped.items():
        note(f"skipping {name}: {reason}")
    with status:
        progress = campaign.run()
    total = progress.total()
    document = summary(
        target,
        progress.programs,
        total.ran,
        progress.seconds,
        total.refused,
        total.inconclusive,
        progress.findings,
    )
    passes = {name: vars(tally) for name, tally in sorted(progress.tallies.items())}
    new = [entry for entry in progress.findings if entry["new"] and not entry["known"]]
    if as_json:
        print_json(
            document
            | {
                "seed": settings.seed,
                "out": str(settings.out),
                "passes": passes,
                "skipped": progress.skipped,
                "differences": total.differences,
            }
        )
    else:
        print(_table(progress))
        for entry in sorted(progress.findings, key=lambda entry: entry in new):
            print(finding_text(entry, entry["reproducer"]))
        print(
            totals_text(document | {"differences": total.differences})
            + (f"; {len(new)} new" if progress.findings else "")
        )
    if not total.ran and not progress.findings and not campaign.stopping:
        raise UserError(f"nothing could be checked: {next(iter(total.inconclusive), 'the time was too short')}")
    return int(bool(new))


def _table(progress: Progress) -> str:
    width = max(map(len, ["pass", *progress.tallies]))
    lines = [f"{'pass':{width}} {'ran':>9} {'changed':>8} {'failed':>8} {'refused':>8} {'inconclusive':>13}"]
    for name, tally in sorted(progress.tallies.items()):
        shares = [
            n / max(tally.ran, 1) for n in (tally.changed, tally.failed, tally.refused, tally.inconclusive.total())
        ]
        lines.append(f"{name:{width}} {tally.ran:9,} " + "{:8.0%} {:8.1%} {:8.1%} {:13.1%}".format(*shares))
    return "\n".join(lines) + "\n"
