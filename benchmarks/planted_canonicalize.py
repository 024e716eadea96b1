"""Whether a campaign calls each fault new that the tests plant under `canonicalize`, in the ops of known bugs."""

import json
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
    for name, (edit, _) in CANONICALIZE_FAULTS.items():
        with tempfile.TemporaryDirectory() as folder:
            run = ["run", "--pipeline", "canonicalize", "--target", miscanonicalizing(Path(folder), opt, edit)]
            run += ["--time", options.time, "--seed", str(options.seed), "-j1", "--json"]
            command = [sys.executable, "-m", "mlirfuzz.fuzz.cli", *run]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        print(f"{name}: exit {done.returncode}")
        for each in json.loads(done.stdout)["findings"]:
            print(f"    {each['known'] or 'NEW':32}{each['title']}", flush=True)


if __name__ == "__main__":
    main()
