"""A campaign's rate against a bare loop that only parses, runs the pass and prints, on the same programs.

Both are in programs per CPU second, over all processes. Reduction is off, and so is back-off: the
features that crash or hang MLIR are left out on both sides, since the bare loop would die of them.
"""

import json
import subprocess
import time

from common import arguments, cpu_seconds, target_named
from discovery import campaign

from mlirfuzz.fuzz.campaign.jobs import Batch, Setup
from mlirfuzz.fuzz.campaign.pool import LocalPool
from mlirfuzz.fuzz.pipeline import parse_pipeline, pipeline_text
from mlirfuzz.fuzz.targets.bindings import Bindings
from mlirfuzz.generators.choices import seeded_bytes
from mlirfuzz.generators.programs import Limits, generate

PROFILES = {"cse": "cse", "canonicalize": "default"}
DAMPING = {"spin-loops": 0, "float": 0, "extended": 0, "constant-conditions": 0}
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


def our_seconds(target, batches):
    """Through the pool that `run` uses. The worker is told to end, so that its children's time is counted."""
    start = cpu_seconds()
    pool = LocalPool(Setup(target.spec, "random", 0, Limits(target.major)), 1)
    for batch in batches:
        pool.submit(batch)
        while not pool.results(1):
            pass
    pool.close()
    return cpu_seconds() - start


def main():
    options = arguments(__doc__.partition("\n")[0], programs=4_000, cores=1)
    with target_named(options.target) as target:
        size = 64 + 12 * target.batch_size
        for name, profile in PROFILES.items():
            pipeline = target.resolve(parse_pipeline(name))
            batches = [Batch(n, name, (pipeline,), (), profile, DAMPING, size) for n in range(options.programs // size)]
            limits = Limits(target.major, damping=DAMPING)
            modules = [
                generate(seeded_bytes(0, b.number, i), profile, limits).module for b in batches for i in range(size)
            ]
            texts, ops = list(map(str, modules)), sum(module.size() for module in modules) / len(modules)
            del modules
            bare, ours = len(texts) / bare_seconds(target, pipeline, texts), len(texts) / our_seconds(target, batches)
            tool = target.beside if isinstance(target, Bindings) else target
            start = cpu_seconds()
            for text in texts[:30]:
                tool.run_one(text, pipeline)
            fresh = 30 / (cpu_seconds() - start)
            print(
                f"{name} on {target.version}, {ops:.0f} ops: {ours:.0f}/s, {ours / bare:.0%} of the bare loop's "
                f"{bare:.0f}/s and {ours / fresh:.0f} times a process per program",
                flush=True,
            )
    if options.cores > 1:
        rates = []
        for jobs in (1, options.cores):
            start = time.monotonic()
            result = campaign("--target", options.target, "--pipeline", "cse", "--programs", 4000 * jobs, "-j", jobs)
            rates.append(result["programs"] / (time.monotonic() - start))
        print(f"{options.cores} cores give {rates[1] / rates[0]:.2f} times one")


if __name__ == "__main__":
    main()
