"""What a default campaign finds from nothing on one core: its root causes, and which bugs of corpus/ are among them.

Only the bugs that are alive on the target count. `--out` keeps the campaign, and is only read if it has one.
"""

import re
import tempfile
from collections import Counter
from importlib import resources
from pathlib import Path
from statistics import median

from causes import Found, run_once
from common import arguments

# The first that a reproducer's RUN line or program matches.
AREAS = {
    "lowerings and llvm": r"convert-|-to-llvm|\bllvm\.",
    "tensors and linalg": r"tensor<|\blinalg\.",
    "vectors and math": r"vector<|\bmath\.",
    "affine": r"\baffine\.",
    "buffers": r"memref<",
    "scalars and branches": r"",
}


def alive_on(release):
    """Each one's name and keys. The inputs under `out-of-contract/` are no bugs of their passes."""
    for path in sorted(Path(str(resources.files("mlirfuzz.corpus"))).glob("*.mlir")):
        text = path.read_text()
        if release in " ".join(re.findall(r"(?m)^// bad:(.*)", text)).split():
            yield path.stem, re.findall(r"(?m)^// matches: (.*)", text)


def area_of(entry):
    text = re.sub(r"(?m)^//(?! RUN).*", "", entry.read("repro.mlir"))
    return next(name for name, pattern in AREAS.items() if re.search(pattern, text))


def breakdown(found):
    """A cause counts once: as wrong code if any of its entries is, and else as its first."""
    shown = [min(own, key=lambda each: each.fields["kind"] != "miscompile") for own in found.causes.values()]
    middle = found.run.started + found.run.seconds / 2
    late = sum(own[0].found > middle for own in found.causes.values())
    wrong = [each for each in shown if each.fields["kind"] == "miscompile"]
    yield f"By kind: {dict(Counter(each.fields['kind'] for each in shown).most_common())}"
    yield f"Wrong code by area: {dict(Counter(map(area_of, wrong)).most_common())}"
    yield f"{len(shown) - late} in the first half of the time, and {late} in the second"
    yield f"{median(each.fields['ops'] for each in found.entries)} ops per entry, in the median"


def main():
    options = arguments(__doc__.partition("\n")[0], time="1h", seed=1, out="")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.out or Path(scratch, "campaign")
        run_once(folder, options.target, "--time", options.time, "--seed", options.seed)
        found = Found(folder)
        print(found, *breakdown(found), sep="\n")
    bugs = dict(alive_on(found.release))
    missed = [name for name, keys in bugs.items() if not any(found.cause(key) in found.causes for key in keys)]
    print(f"{len(bugs) - len(missed)} of {len(bugs)} bugs of the corpus, {1 - len(missed) / len(bugs):.1%}. Missed:")
    print(*missed, sep="\n")


if __name__ == "__main__":
    main()
