"""How many programs it takes to catch each fault that the tests plant in CSE."""

import sys
from pathlib import Path

from common import arguments, target_named

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from planted import CSE_FAULTS, programs_until_caught


def main():
    with target_named(arguments(__doc__).target) as target:
        for name, eliminator in CSE_FAULTS.items():
            print(f"{name:40}{programs_until_caught(target, eliminator) or 'not within 500'}")


if __name__ == "__main__":
    main()
