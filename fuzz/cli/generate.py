"""`mlirfuzz generate`."""

from pathlib import Path

from ...generators.core.choices import seeded_bytes
from ...generators.programs import generate
from ..search.plan import require_profile
from ..system.files import write_atomically


def run(seed: int, count: int, profile: str, out: Path | None) -> None:
    require_profile(profile)
    for index in range(count):
        text = str(generate(seeded_bytes(seed, index), profile).module)
        if out:
            write_atomically(out / f"{profile}-{seed}-{index:05}.mlir", text, durable=False)
        else:
            print("// -----\n" * bool(index) + text, end="")
