"""Kills a campaign with SIGKILL at random moments. The folder must keep each reported bug, and no process remain."""

import contextlib
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import arguments

from mlirfuzz.fuzz.campaign.database import DATABASE
from mlirfuzz.fuzz.campaign.store import Store


def survivors(mark):
    found = 0
    for path in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            found += f"MARK={mark}".encode() in path.read_bytes()
    return found


def main():
    options = arguments(__doc__, kills=20, longest=8.0)
    reported, lost, left, rng = set(), 0, 0, random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "mlirfuzz.fuzz.cli", "run", "--target", options.target, "--out", folder]
        for _ in range(options.kills):
            with subprocess.Popen(
                command, stderr=subprocess.PIPE, text=True, env={**os.environ, "MARK": folder}
            ) as run:
                time.sleep(rng.uniform(0.5, options.longest))
                run.kill()
                reported.update(re.findall(r"found (\w{8})", run.stderr.read()))
            time.sleep(0.5)
            left += survivors(folder)
            if Path(folder, DATABASE).exists():
                with contextlib.closing(Store(Path(folder))) as store:
                    lost += len(reported - {bug.id for bug in store.bugs() if bug.read("repro.mlir")})
    print(f"{options.kills} kills, {len(reported)} bugs reported, {lost} lost, {left} processes left")


if __name__ == "__main__":
    main()
