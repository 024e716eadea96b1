"""The engines on default campaigns of equal length, from nothing, on one core each and on the same seeds.

`--out` keeps the campaigns, and those that it has already are only read.
"""

import tempfile
from pathlib import Path

from causes import Found, run_once
from common import arguments


def main():
    options = arguments(__doc__.partition("\n")[0], time="20m", seeds="1 2 3", engines="random guided", out="")
    with tempfile.TemporaryDirectory() as scratch:
        for seed in options.seeds.split():
            for engine in options.engines.split():
                folder = Path(options.out or scratch, f"{engine}-{seed}")
                run_once(folder, options.target, "--time", options.time, "--seed", seed, "--engine", engine)
                print(f"seed {seed}, {engine}: {Found(folder)}", flush=True)


if __name__ == "__main__":
    main()
