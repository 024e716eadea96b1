"""Whether a race that a pass has brought in can do any harm."""

from ...oracle.execution.registry import entry_of
from ...oracle.execution.stops import DATA_RACE
from ...oracle.ir import Value, parse
from ..checks.findings import Finding


def is_race(finding: Finding) -> bool:
    return finding.signature.text == DATA_RACE


def idle_racers(finding: Finding) -> int:
    """Tensors that a parallel op or its body makes and nothing reads. A race on those convinces nobody."""
    entries = ((op, entry_of(op.name)) for op in parse(finding.program).op.walk())
    bodies = (op for op, entry in entries if entry.parallel or entry.moves or entry.structure)
    made = {result for body in bodies for op in body.walk() for result in op.results}
    return sum(result.type.startswith("tensor<") and not _is_read(result) for result in made)


def _is_read(tensor: Value) -> bool:
    """A structured op reads an operand only if its body uses the element."""
    users = [user for user in tensor.users if user.name != "tensor.dim"]
    if not all(entry_of(user.name).structure for user in users):
        return True
    pairs = (pair for user in users for pair in zip(user.operands, user.regions[0].entry.args, strict=False))
    return any(element.users for operand, element in pairs if operand is tensor)
