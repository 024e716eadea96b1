"""Learns which generator features make a pass fail, so that a frequent bug cannot hide a rare one."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from random import Random

_FLOOR = 0.03
"""A feature is never switched off for good: another bug may need it, and this one may get fixed."""
_MEMORY = 20_000
_TOLERATED = 0.1


@dataclass
class Costs:
    """What the failures of one batch cost. Hundreds wait to be learned from at a time, so it is kept small."""

    per_program: bytearray = field(default_factory=bytearray)
    """How many programs' worth of time each one's failure took."""
    programs_with: Counter[str] = field(default_factory=Counter[str])
    cost_with: Counter[str] = field(default_factory=Counter[str])

    def add(self, features: Collection[str], cost: int) -> None:
        self.per_program.append(cost)
        self.programs_with.update(features)
        if cost:
            self.cost_with.update(dict.fromkeys(features, cost))


@dataclass
class Backoff:
    programs: float = 0
    cost: float = 0
    recent: float = 0.5
    """Cost per program of late."""
    features: dict[str, list[float]] = field(default_factory=dict[str, list[float]])
    """For each: the programs that had it, and their cost."""

    def learn(self, costs: Costs) -> None:
        for cost in costs.per_program:
            self.programs += 1
            self.cost += cost
            self.recent += (cost - self.recent) / min(self.programs + 4, 200)
        for feature, count in costs.programs_with.items():
            counts = self.features.setdefault(feature, [0, 0])
            counts[0] += count
            counts[1] += costs.cost_with[feature]
        if self.programs > _MEMORY:
            self.programs, self.cost = self.programs / 2, self.cost / 2
            self.features = {name: [n / 2, cost / 2] for name, (n, cost) in self.features.items()}

    def damping(self, rng: Random, essential: Collection[str] = ()) -> dict[str, float]:
        """By how much more a program costs with a feature than without it.

        A bug that needs two features is avoided by damping either. So most batches spare one, a common
        one by preference, and the other bugs that need it can still show. Without its `essential`
        features, the pass would have nothing to do.
        """
        factors: dict[str, float] = {}
        for name, (count, cost) in self.features.items():
            without = (self.cost - cost) / (self.programs - count + 1)
            with_it = cost / (count + 3)
            if with_it > 3 * without and with_it > _TOLERATED and name not in essential:
                factors[name] = max(_FLOOR, _TOLERATED / with_it)
        if len(factors) > 1 and rng.random() < 0.7:
            names = sorted(factors)
            del factors[rng.choices(names, [self.features[name][0] ** 2 for name in names])[0]]
        return factors
