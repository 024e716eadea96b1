"""What the benchmarks share."""

import argparse
import resource

from mlirfuzz.fuzz.targets import TargetSpec, open_target


def arguments(description, **defaults):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--target", default="default")
    for name, value in defaults.items():
        parser.add_argument(f"--{name}", type=type(value), default=value)
    return parser.parse_args()


def target_named(name, timeout=10.0):
    return open_target(TargetSpec(name, timeout=timeout))


def cpu_seconds():
    """Of this process and of all its descendants that have ended."""
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def batches(count, size=200):
    return (range(start, min(start + size, count)) for start in range(0, count, size))
