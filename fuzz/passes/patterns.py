"""Patterns by name, and switching them off through the option that `canonicalize` and its like take."""

import re
from collections.abc import Collection, Iterable

from .pipeline import Pass, Pipeline

_OPTION = "disable-patterns="


def short_name(pattern: str) -> str:
    """Without namespaces, and without template arguments, which name the ops of one and the same pattern."""
    return re.sub(r"<.*", "", pattern).rpartition("::")[2].strip("{}() ") or pattern


def switched_off(each: Pass, labels: Iterable[str]) -> Pass:
    """An option for each, since their lists add up. A name with a comma needs braces, which MLIR takes from 20 on."""
    switches = (f'{_OPTION}"{{{label}}}"' if "," in label else f'{_OPTION}"{label}"' for label in sorted(set(labels)))
    return each._replace(options=" ".join([*each.option_list(), *switches]))


def without_switches(pipeline: Pipeline, switches: Collection[str]) -> Pipeline:
    return tuple(
        each._replace(options=" ".join(option for option in each.option_list() if option not in switches))
        for each in pipeline
    )


def is_switch(option: str) -> bool:
    return option.startswith(_OPTION)


def has_switches(pipeline: Pipeline) -> bool:
    return any(is_switch(option) for each in pipeline for option in each.option_list())
