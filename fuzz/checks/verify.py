"""The `verify` check: a pass neither crashes, nor hangs, nor leaves invalid IR."""

import re

from ..targets import Target
from .case import Trial

_FRAME = re.compile(r"^\s*#?\d+ +(?:\S+ +)?0x[0-9a-f]+ +([^(\s].*?)(?: \+ \d+| \(/.*| /\S+)?$", re.MULTILINE)
# Frames that say nothing of where the fault is: signal handling below it, and the pass manager above.
_NOISE = re.compile(r"llvm::|std::|__|gsignal|abort|raise|pthread|operator |c?free|malloc|realloc|mlir::detail::walk")
# Errors that land on whichever op happens to use a broken value.
_ANY_OP = "null operand|operand #_ does not dominate|using value defined|expects region"
_OPERAND_TYPE = (
    "requires .*the same type|operand type _ and|operand #_ must be|failed to verify that| *along control flow"
)
# What the verifier makes of a value that was freed and whose memory is in use again.
_WRONG_TYPE = "an operand has the wrong type"
_DANGLING = (_WRONG_TYPE, "operation's operand is unlinked")
_AFFINE_OPERAND = "valid dimension or symbol|cannot be used as a (dimension|symbol)"
_AFTERMATH = re.compile(r"^verify$|verifyInvariants|AsmPrinter")
# Core IR falls over wherever it meets freed memory, so these sites scatter one bug over many.
_CORE = re.compile(
    r"the verifier,|PatternApplicator|RewriterBase|$"
    r"|(detail::)?(Op(eration|erandStorage|Builder|Result\w*)|Type|Value\w*|Block|Region)\w*::"
)
_PASS_MANAGER = "OpToOpPassAdaptor"


def check(target: Target, trial: Trial) -> None:
    outcome = trial.outcome
    if outcome.status == "hang":
        trial.find("hang", "verify", f"the pass {outcome.diagnostics}")
    elif outcome.status == "invalid-ir":
        # The verifier speaks last. A pass may have complained before, and yet gone on.
        error = [outcome.first_error(), *re.findall(r"error: *(\S.*)", outcome.diagnostics)][-1].strip()
        message = f"the output does not verify: {error}"
        said = generalize(error, trial.case.text)
        trial.find(
            "invalid-ir", "verify", message, signature=said, detail=outcome.diagnostics, scattered=said in _DANGLING
        )
    elif outcome.status == "crash":
        stack = target.stack_of(trial.case.text, trial.pipeline, outcome)
        site = crash_site(stack)
        where = f"in {site}" if site else f"({stack.rpartition(chr(10))[2]})"
        trial.find(
            "crash",
            "verify",
            f"the pass crashes {where}",
            signature=site,
            detail=stack,
            scattered=bool(_CORE.match(site)),
        )


def generalize(error: str, program: str = "") -> str:
    """A diagnostic without its numbers, names and types, which change from one program to the next."""
    said = re.sub(r"^'[^']*' op ", "", error)
    subject = error.removesuffix(said)
    said = re.sub(r"(?<!\w)'[^']*'|@\S+|\b(?:i\d+|b?f\d+|index)\b|memref<.*>|\d+", "_", said)
    said = re.sub(r"\(_(?:, _)*\)|\(\)", "_", said)[:160]
    if re.search(_AFFINE_OPERAND, said):
        return "an affine op's operand is no valid dimension or symbol"
    if re.match("branch has|type mismatch for bb", said):
        return "a branch's operands do not fit its successor"
    if re.match(_OPERAND_TYPE, said) and subject and subject.removesuffix(" op ").replace("'", '"') in program:
        return _WRONG_TYPE  # the op was there before, so it is a bystander
    return said if re.match(_ANY_OP, said) else subject + said


def crash_site(stack: str) -> str:
    """A failed assertion, or else the innermost named functions of MLIR."""
    if said := re.search(r"Assertion [`'](.*)' failed|LLVM ERROR: (.*)", stack):
        return generalize(said[1] or said[2])
    names: list[str] = []
    for frame in _FRAME.findall(stack):
        if _PASS_MANAGER in frame:
            break
        while (bare := re.sub(r"<[^<>]*>", "", frame)) != frame:
            frame = bare
        name = frame.replace("(anonymous namespace)::", "").partition("(")[0].split(" ")[-1]
        if name and not _NOISE.match(name):
            names.append(name.removeprefix("mlir::"))
    if any(_AFTERMATH.search(name) for name in names):
        return "the verifier, on what the pass left"
    return " < ".join(list(dict.fromkeys(names))[:2])
