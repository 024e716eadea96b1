"""Our own time and memory for `check` at 10,000 and 100,000 ops, and the time to start."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import arguments

# The command runs in a process that then reports on itself, leaving out the target's processes.
MEASURED = """
import atexit, resource, sys
from mlirfuzz.fuzz.cli import main
def report():
    usage = resource.getrusage(resource.RUSAGE_SELF)
    print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, file=sys.stderr)
atexit.register(report)
main()
"""


def twins(index, source):
    return (
        f"%a{index} = arith.addi {source}, %y : i32\n%b{index} = arith.addi %y, {source} : i32\n"
        f"%v{index} = arith.muli %a{index}, %b{index} : i32\n"
    )


def function(name, count, separator=""):
    body = "".join(twins(i, f"%v{i - 1}" if i else "%x") + separator.format(i) for i in range(count))
    return f"func.func @{name}(%x: i32, %y: i32) -> i32 {{\n{body}return %v{count - 1} : i32\n}}\n"


SHAPES = {
    "one block": lambda ops: function("main", ops // 3),
    "a chain of blocks": lambda ops: function("main", ops // 4, "cf.br ^b{0}\n^b{0}:\n"),
    "many functions": lambda ops: "".join(function(f"f{i}", 6) for i in range(ops // 20)),
}


def check(text, target):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.mlir").write_text(text)
        command = [sys.executable, "-c", MEASURED, "check", "in.mlir", "--pipeline", "cse", "--target", target]
        start = time.monotonic()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    seconds, mebibytes = map(float, done.stderr.splitlines()[-1].split())
    return seconds, mebibytes, time.monotonic() - start, done


def main():
    options = arguments(__doc__)
    for name, make in SHAPES.items():
        (t1, m1, _, _), (t2, m2, _, done) = (check(make(ops), options.target) for ops in (10_000, 100_000))
        counts = done.stdout.rpartition(": ")[2].strip()
        print(f"{name:18} time x{t2 / t1:.1f} ({t2:.1f} s), memory x{m2 / m1:.1f} ({m2:.0f} MiB); {counts}")
    small = min(check(function("main", 3), options.target)[2] for _ in range(5))
    starts = []
    for _ in range(5):
        start = time.monotonic()
        subprocess.run([sys.executable, "-m", "mlirfuzz.fuzz.cli", "--help"], capture_output=True, check=True)
        starts.append(time.monotonic() - start)
    print(f"--help {min(starts):.2f} s, check of a small file {small:.2f} s")
    past = {"nesting": '"x.y"() ({\n' * 100_000 + "}) : () -> ()\n" * 100_000, "size": function("main", 600_000)}
    for name, text in past.items():
        _, _, seconds, done = check(text, options.target)
        print(f"past the limit on {name}: exit {done.returncode} in {seconds:.2f} s: {done.stderr.splitlines()[0]}")


if __name__ == "__main__":
    main()
