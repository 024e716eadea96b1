"""The engines on campaigns of equal length over five passes, on one core each."""

from common import arguments, cpu_seconds
from discovery import campaign, generated

PASSES = ("canonicalize", "int-range-optimizations", "remove-dead-values", "scf-for-loop-peeling", "arith-expand")


def main():
    options = arguments(__doc__, seconds=120, seed=1)
    flags = ["--target", options.target, "--time", options.seconds, "--seed", options.seed, "-j", 1]
    flags += [word for name in PASSES for word in ("--pipeline", name)]
    for engine in ("random", "guided", "atheris", "hypothesis"):
        start = cpu_seconds()
        result = campaign(*flags, "--engine", engine)
        hits = sum(finding["count"] for finding in result["findings"])
        print(
            f"{engine:11}{generated(result):7} programs, {hits:5} hits, {len(result['findings']):3} entries, "
            f"{cpu_seconds() - start:.0f} CPU seconds",
            flush=True,
        )


if __name__ == "__main__":
    main()
