"""The right and the wrong result of a stored finding, each under its label."""

import json
import re
from typing import Any, NamedTuple

_ENDINGS = {"diverges": "does not finish", "aborts": "fails an assertion"}


class Results(NamedTuple):
    right: str
    wrong: str
    symptom: str
    """What the culprit does, for a title."""


def _text(value: object) -> str:
    return json.dumps(value).replace('"', "")


def _outcome(outcome: Any, message: str) -> str:
    if outcome == "ub":
        said = re.search(r"undefined behaviour \(.*\)", message)
        return f"has {said[0] if said else 'undefined behaviour'}"
    if isinstance(outcome, str):
        return _ENDINGS.get(outcome, outcome)
    return f"returns {_text(outcome)[1:-1]}" if outcome else "returns normally"


def results_of(witness: dict[str, Any], message: str) -> Results:
    """Each goes on from the call, as in `main(1) returns -1`."""
    right, wrong = (_outcome(witness[side], message) for side in ("expected", "actual"))
    rest = re.sub(r"^.*?\)(?: at vscale \d+)?:? (?=\w)", "", message).partition("; path:")[0]
    if "heap" in witness:
        is_leak = witness["actual"] != "ub"
        symptom = "leaks a buffer" if is_leak else f"causes a {rest.partition(' at ')[0]}"
        return Results(f"{right}, with no fault in memory", rest if is_leak else f"has a {rest}", symptom)
    if buffers := witness.get("buffers"):
        right, wrong = (
            "leaves " + ", ".join(f"{name} = {_text(each[side])}" for name, each in buffers.items())
            for side in ("expected", "actual")
        )
        return Results(
            right, wrong, f"leaves {'poison' if _has_more_poison(right, wrong) else 'wrong values'} in memory"
        )
    if calls := witness.get("calls"):
        right, wrong = (f"calls {', '.join(calls[side]) or 'nothing'}" for side in ("expected", "actual"))
        return Results(right, wrong, "changes what is called or printed")
    if right == wrong:
        return Results(
            f"{right}, in a buffer of its own", f"{wrong}, in a shared buffer", "makes a result share a buffer"
        )
    if witness["actual"] == "ub":
        cause = re.search(r"\((.*?)(?: in [\w.]+)?\)$", wrong)
        return Results(right, wrong, "introduces undefined behaviour" + (f" ({cause[1]})" if cause else ""))
    if isinstance(witness["actual"], str):
        return Results(right, wrong, f"makes a function that {wrong}")
    return Results(right, wrong, "makes a result poison" if _has_more_poison(right, wrong) else "gives a wrong result")


def _has_more_poison(right: str, wrong: str) -> bool:
    return wrong.count("poison") > right.count("poison")
