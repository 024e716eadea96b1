"""A campaign's rate on scalar programs, against a bare loop that only parses, runs the pass and prints.

Both are in programs per CPU second, over all processes. The campaign is `mlirfuzz run --pipeline P --no-reduce`
with its start, its coverage, its crashes and its hangs. Closed forms cost it time, and do not count as programs. The
bare loop gets programs of the same profiles, but for those that it would die of. The two take turns, so that a busy
machine slows both alike. `--flags` go to the campaign.
"""

import json
import subprocess
import time
from statistics import harmonic_mean, mean

from common import arguments, cpu_seconds, target_named
from discovery import campaign, generated

from mlirfuzz.fuzz.passes.pipeline import parse_pipeline, pipeline_text
from mlirfuzz.fuzz.targets.bindings import Bindings
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.programs import Limits, generate

SCALAR = {"cse": ["cse"], "canonicalize": ["scalars"]}
BARE = """
import json, sys, time
from mlir import ir, passmanager
pipeline, texts = json.load(sys.stdin)
context = ir.Context()
context.allow_unregistered_dialects = True
context.enable_multithreading(False)
manager = passmanager.PassManager.parse(pipeline, context)
start = time.process_time()
for text in texts:
    module = ir.Module.parse(text, context)
    manager.run(module.operation)
    module.operation.get_asm(print_generic_op_form=True, assume_verified=True)
print(time.process_time() - start)
"""


def bare_seconds(target, pipeline, texts):
    if isinstance(target, Bindings):
        request = json.dumps([pipeline_text(pipeline), texts])
        return float(
            subprocess.run(
                [target.python, "-c", BARE], input=request, text=True, capture_output=True, check=True
            ).stdout
        )
    flags = target.flags(f"builtin.module({pipeline_text(pipeline)})")
    start = cpu_seconds()
    subprocess.run([target.path, *flags], input="".join(texts), text=True, stdout=subprocess.DEVNULL, check=True)
    return cpu_seconds() - start


def bare_turn(target, pipeline, seed):
    """The bare loop's rate and a process per program's, and the mean number of ops."""
    profiles, limits = SCALAR[pipeline[0].name], Limits(target.major)
    modules = [generate(seeded_bytes(seed, n), profiles[n % len(profiles)], limits).module for n in range(500)]
    texts = list(map(str, modules))
    outcomes = target.run(texts, pipeline)
    sound = [text for text, outcome in zip(texts, outcomes, strict=True) if outcome.status == "ok"]
    tool, start = target.beside if isinstance(target, Bindings) else target, cpu_seconds()
    for text in sound[:10]:
        command = [tool.path, *tool.flags(pipeline_text(pipeline))]
        subprocess.run(command, input=text, text=True, stdout=subprocess.DEVNULL, check=True)
    fresh = 10 / (cpu_seconds() - start)
    return len(sound) / bare_seconds(target, pipeline, sound), fresh, mean(module.size() for module in modules)


def our_turn(options, name, seed):
    flags = ("--target", options.target, "--pipeline", name, "--programs", options.programs, "--seed", seed)
    flags += tuple(word for profile in SCALAR[name] for word in ("--profile", profile))
    start = cpu_seconds()
    result = campaign(*flags, "--no-reduce", "-j", 1, *options.flags.split())
    return generated(result) / (cpu_seconds() - start)


def main():
    options = arguments(
        __doc__.partition("\n")[0], programs=20_000, turns=1, cores=1, passes=" ".join(SCALAR), flags=""
    )
    with target_named(options.target, timeout=0.5) as target:
        for name in options.passes.split():
            pipeline = target.resolve(parse_pipeline(name))
            turns = [(our_turn(options, name, n), *bare_turn(target, pipeline, n)) for n in range(options.turns)]
            ours, bare, fresh, ops = map(harmonic_mean, zip(*turns, strict=True))
            print(
                f"{name} on {target.version}, {ops:.0f} ops: {ours:.0f}/s, {ours / bare:.1%} of the bare loop's "
                f"{bare:.0f}/s and {ours / fresh:.0f} times a process per program",
                flush=True,
            )
    if options.cores > 1:
        rates = []
        for jobs in (1, options.cores):
            start = time.monotonic()
            result = campaign("--target", options.target, "--pipeline", "cse", "--programs", 8000 * jobs, "-j", jobs)
            rates.append(result["programs"] / (time.monotonic() - start))
        print(f"{options.cores} cores give {rates[1] / rates[0]:.2f} times one")


if __name__ == "__main__":
    main()
