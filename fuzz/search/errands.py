"""Jobs that check no programs, and whose answers shape the plan."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from ..inputs.plans import Planner
from ..targets import Target
from .drawing import ProgramSource
from .measuring import Meters

T = TypeVar("T", covariant=True)


@dataclass
class Tools:
    """A worker's."""

    target: Target
    source: ProgramSource
    meters: Meters

    @cached_property
    def planner(self) -> Planner:
        return Planner(self.target)


class Question(ABC, Generic[T]):
    @abstractmethod
    def answer(self, tools: Tools) -> T: ...


@dataclass(frozen=True)
class Errand:
    """It takes a number among the batches, so that what it teaches comes at a fixed place."""

    number: int
    question: Question[object]


@dataclass
class Answered:
    job: Errand
    answer: object
    """None if we failed on it."""
    fault: str = ""
