"""A campaign's rate against a bare loop that only parses, runs the pass and prints, on the same programs.

Both are in programs per CPU second, over all processes. Reduction is off, and so is back-off: the features
that most often crash or hang MLIR are left out on both sides. The bare loop would die of the few programs that
still fail, and is spared them. The two take turns, so that a busy machine slows both alike.
"""

import contextlib
import json
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from statistics import harmonic_mean, mean

from common import arguments, cpu_seconds, target_named
from discovery import campaign

from mlirfuzz.fuzz.campaign.jobs import Setup
from mlirfuzz.fuzz.campaign.pool import LocalPool
from mlirfuzz.fuzz.campaign.worker import Worker
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline, pipeline_text
from mlirfuzz.fuzz.search.batches import Batch
from mlirfuzz.fuzz.search.plan import largest_batch
from mlirfuzz.fuzz.targets.bindings import Bindings
from mlirfuzz.generators.programs import Limits

TURNS = 3
PROFILES = {"cse": "cse", "canonicalize": "default"}
DAMPING = {"spin-loops": 0, "float": 0, "extended": 0, "constant-conditions": 0}
BARE = """
import contextlib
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


def bare_turn(setup, batches):
    """The bare loop's rate and a process per program's, and the mean number of ops."""
    worker, pipeline = Worker(setup), batches[0].pipelines[0]
    with worker.target as target:
        texts = [case.text for batch in batches for case, _ in worker.source.draw(batch, setup.seed)]
        outcomes = target.run(texts, pipeline)
        sound = [text for text, outcome in zip(texts, outcomes, strict=True) if outcome.status == "ok"]
        tool, start = target.beside if isinstance(target, Bindings) else target, cpu_seconds()
        for text in sound[:10]:
            tool.run_one(text, pipeline)
        fresh = 10 / (cpu_seconds() - start)
        return len(sound) / bare_seconds(target, pipeline, sound), fresh, mean(text.count('"(') for text in texts)


def measure(target, name, checks, programs):
    pipeline, setup = target.resolve(parse_pipeline(name)), Setup(target.spec, "random", 0, Limits(target.major))
    size, turns = largest_batch(target), []
    start, theirs = cpu_seconds(), 0
    with contextlib.closing(LocalPool(setup, 1)) as pool:  # once it is closed, its worker's time is counted
        for turn in range(TURNS):
            numbers = range(turn, programs // size, TURNS)
            batches = [Batch(n, name, (pipeline,), checks, PROFILES[name], DAMPING, size) for n in numbers]
            theirs -= cpu_seconds()
            with ProcessPoolExecutor(1) as other:  # which keeps this process as small as a campaign's parent
                turns.append(other.submit(bare_turn, setup, batches).result())
            theirs += cpu_seconds()
            for batch in batches:
                pool.submit(batch)
                while not pool.results(1):
                    pass
    ours = programs // size * size / (cpu_seconds() - start - theirs)
    bare, fresh, ops = map(harmonic_mean, zip(*turns, strict=True))
    print(
        f"{name}{' without closed forms' * bool(checks)} on {target.version}, {ops:.0f} ops: {ours:.0f}/s, "
        f"{ours / bare:.1%} of the bare loop's {bare:.0f}/s and {ours / fresh:.0f} times a process per program",
        flush=True,
    )


def main():
    options = arguments(__doc__.partition("\n")[0], programs=12_000, cores=1)
    with target_named(options.target, timeout=3) as target:
        measure(target, "cse", (), options.programs)
        measure(target, "canonicalize", (), options.programs)
        measure(target, "canonicalize", ("semantics",), options.programs)  # the same checks, but named
    if options.cores > 1:
        rates = []
        for jobs in (1, options.cores):
            start = time.monotonic()
            result = campaign("--target", options.target, "--pipeline", "cse", "--programs", 8000 * jobs, "-j", jobs)
            rates.append(result["programs"] / (time.monotonic() - start))
        print(f"{options.cores} cores give {rates[1] / rates[0]:.2f} times one")


if __name__ == "__main__":
    main()
