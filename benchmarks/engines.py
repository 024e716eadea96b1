"""The engines on default campaigns of equal length, from nothing, on one core each and on the same seeds.

Entries stand in for root causes, of which one can have several.
"""

from common import arguments
from discovery import campaign, generated


def main():
    options = arguments(__doc__.partition("\n")[0], time="20m", seeds="1 2 3", engines="random guided")
    for seed in options.seeds.split():
        for engine in options.engines.split():
            flags = ("--target", options.target, "--time", options.time, "--seed", seed, "--engine", engine)
            result = campaign(*flags, "-j", 1)
            kinds = [finding["kind"] for finding in result["findings"]]
            print(
                f"seed {seed}, {engine:11}{generated(result):7} programs, {result['coverage']['blocks']} blocks, "
                f"{len(kinds)} entries, {kinds.count('miscompile')} of wrong code",
                flush=True,
            )


if __name__ == "__main__":
    main()
