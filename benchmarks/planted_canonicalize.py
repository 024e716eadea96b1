"""Whether a campaign calls each fault new that the tests plant under `canonicalize`, in the ops of known bugs."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from common import arguments, target_named

from mlirfuzz.fuzz.targets import executable_of

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from planted import CANONICALIZE_FAULTS, miscanonicalizing


def main():
    options = arguments(__doc__, time="60s", seed=1)
    with target_named(options.target) as target:
        opt = executable_of(target).path
    found = 0
    for name, (edit, sample) in CANONICALIZE_FAULTS.items():
        with tempfile.TemporaryDirectory() as folder:
            run = ["run", "--pipeline", "canonicalize", "--target", miscanonicalizing(Path(folder), opt, edit)]
            run += ["--time", options.time, "--seed", str(options.seed), "-j1", "--json"]
            command = [sys.executable, "-m", "mlirfuzz.fuzz.cli", *run]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        # Real bugs are new too. A planted one is no pattern, so the fold of its op takes the blame.
        op = re.search(r"= (?!arith\.constant)(\w+\.\w+)", sample)[1]
        blamed = [each for each in json.loads(done.stdout)["findings"] if f"the fold of {op} " in each["title"]]
        is_new = any(not each["known"] for each in blamed)
        found += is_new
        print(f"{name}: {'new' if is_new else 'taken for ' + blamed[0]['known'] if blamed else 'missed'}", flush=True)
    print(f"{found} of {len(CANONICALIZE_FAULTS)} are found and called new")


if __name__ == "__main__":
    main()
