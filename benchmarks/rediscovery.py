"""What a default campaign finds from nothing on one core: its root causes, and which bugs of corpus/ are among them.

Only the bugs that are alive on the target count. `--out` keeps the campaign, and is only read if it has one.
"""

import re
import tempfile
from importlib import resources
from pathlib import Path

from causes import Found, run_once
from common import arguments


def alive_on(release):
    """Each one's name and keys. The inputs under `out-of-contract/` are no bugs of their passes."""
    for path in sorted(Path(str(resources.files("mlirfuzz.corpus"))).glob("*.mlir")):
        text = path.read_text()
        if release in " ".join(re.findall(r"(?m)^// bad:(.*)", text)).split():
            yield path.stem, re.findall(r"(?m)^// matches: (.*)", text)


def main():
    options = arguments(__doc__.partition("\n")[0], time="1h", seed=1, out="")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.out or Path(scratch, "campaign")
        run_once(folder, options.target, "--time", options.time, "--seed", options.seed)
        found = Found(folder)
    bugs = dict(alive_on(found.release))
    missed = [name for name, keys in bugs.items() if not any(found.cause(key) in found.causes for key in keys)]
    print(found)
    print(f"{len(bugs) - len(missed)} of {len(bugs)} bugs of the corpus, {1 - len(missed) / len(bugs):.1%}. Missed:")
    print(*missed, sep="\n")


if __name__ == "__main__":
    main()
