"""Which bugs of corpus/ a default campaign finds from nothing, and when. Give --folders to read finished ones."""

import contextlib
import re
import subprocess
import sys
import tempfile
from importlib import resources
from pathlib import Path

from common import arguments

from mlirfuzz.fuzz.campaign.store import Store


def first_seen(folders):
    """Minutes into its campaign, by key."""
    minutes = {}
    for folder in folders:
        with contextlib.closing(Store(Path(folder))) as store:
            start = store.runs()[0].started
            for bug in store.bugs():
                minutes[bug.key] = min(minutes.get(bug.key, 1e9), (bug.found - start) / 60)
    return minutes


def main():
    options = arguments(__doc__, time="30m", other="mlir-opt-22", folders="", seed=3)
    with tempfile.TemporaryDirectory() as scratch:
        folders = options.folders.split() or [f"{scratch}/one", f"{scratch}/other"]
        command = [
            sys.executable,
            "-m",
            "mlirfuzz.fuzz.cli",
            "run",
            "-j1",
            "--time",
            options.time,
            f"--seed={options.seed}",
        ]
        runs = [
            subprocess.Popen([*command, "--target", target, "--out", folder], stdout=subprocess.DEVNULL)
            for target, folder in zip((options.target, options.other), folders, strict=False)
            if not options.folders
        ]
        for run in runs:
            run.wait()
        minutes = first_seen(folders)
    files = sorted(Path(str(resources.files("mlirfuzz.corpus"))).glob("*.mlir"))
    found = 0
    for path in files:
        times = [minutes[key] for key in re.findall(r"(?m)^// matches: (.*)", path.read_text()) if key in minutes]
        found += bool(times)
        print(f"{path.stem:42}{f'{min(times):.1f} min' if times else 'missed'}")
    print(f"{found} of {len(files)}")


if __name__ == "__main__":
    main()
