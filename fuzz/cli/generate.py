"""`mlirfuzz generate`."""

from pathlib import Path

from ...generators.core.choices import seeded_bytes
from ...generators.programs import generate
from ..search.drawing import limits_for
from ..search.tasks import require_profile
from ..system.files import write_atomically
from ..targets import TargetSpec, open_target


def run(seed: int, count: int, profile: str, out: Path | None, name: str | None) -> None:
    require_profile(profile)
    limits = None
    if name:
        with open_target(TargetSpec(name)) as target:
            limits = limits_for([target])
    for index in range(count):
        text = str(generate(seeded_bytes(seed, index), profile, limits).module)
        if out:
            write_atomically(out / f"{profile}-{seed}-{index:05}.mlir", text, durable=False)
        else:
            print("// -----\n" * bool(index) + text, end="")
