"""`mlirfuzz generate`."""

from pathlib import Path

from ...generators.core.choices import seeded_bytes
from ...generators.core.profiles import PROFILES
from ...generators.programs import generate
from ..errors import UserError
from ..system.files import write_atomically


def run(seed: int, count: int, profile: str, out: Path | None) -> None:
    if profile not in PROFILES:
        raise UserError(f"there is no profile '{profile}'. Choose from: {', '.join(PROFILES)}")
    for index in range(count):
        text = str(generate(seeded_bytes(seed, index), profile).module)
        if out:
            write_atomically(out / f"{profile}-{seed}-{index:05}.mlir", text, durable=False)
        else:
            print("// -----\n" * bool(index) + text, end="")
