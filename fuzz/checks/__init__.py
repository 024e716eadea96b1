"""Holds real MLIR against the oracle. `run`, `check`, `reduce` and the pytest plugin all come here."""

from .case import Case, Report
from .checker import CHECKS, Checker

__all__ = ["CHECKS", "Case", "Checker", "Report"]
