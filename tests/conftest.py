import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from mlirfuzz.fuzz.targets import TargetSpec, open_target

# Hundreds of tests start the command, and with this set each start would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def mlir():
    """The default target: MLIR 19's Python bindings."""
    with open_target(TargetSpec()) as target:
        yield target


@pytest.fixture(scope="session")
def mlir22():
    if not shutil.which("mlir-opt-22") and not os.environ.get("CI"):
        pytest.skip("mlir-opt-22 is not installed")
    with open_target(TargetSpec("mlir-opt-22")) as target:
        yield target


@pytest.fixture(params=["mlir", "mlir22"])
def any_mlir(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def ir(mlir):
    """Our IR from custom syntax."""
    from support import load

    return lambda text: load(mlir, text)
