"""The `verify` check: a pass neither crashes, nor hangs, nor leaves invalid IR."""

import re

from ..targets import Target
from ..wording.reasons import Obstacle
from .case import Trial
from .crashes import crash_site
from .findings import Precision, Signature

# Errors that land on whichever op happens to use a broken value.
_ANY_OP = "null operand|operand #_ does not dominate|using value defined|expects region"
_OPERAND_TYPE = (
    "requires .*the same type|operand type _ and|operand #_ must be|failed to verify that| *along control flow"
)
# What the verifier makes of a value that was freed and whose memory is in use again.
_DANGLING = "operation's operand is unlinked"
_VAGUE = re.compile("null operand|operand #_ does not dominate|using value|a branch's operands")
_FRAME = re.compile(r"[\w:]+")
_AFFINE_OPERAND = "valid dimension or symbol|cannot be used as a (dimension|symbol)"


def check(target: Target, trial: Trial) -> None:
    outcome = trial.outcome
    who = "the pass" if trial.pipeline else "the parser or the verifier"
    if outcome.status == "lost":
        trial.report.inconclusive.append(Obstacle.LOST.about(outcome.diagnostics))
    elif outcome.status == "hang":
        trial.find("hang", "verify", f"{who} {outcome.diagnostics}", signature=Signature("", Precision.VAGUE))
    elif outcome.status == "invalid-ir":
        # The verifier speaks last. A pass may have complained before, and yet gone on.
        error = [outcome.first_error(), *re.findall(r"error: *(\S.*)", outcome.diagnostics)][-1].strip()
        message = f"the output does not verify: {error}"
        trial.find(
            "invalid-ir", "verify", message, signature=generalize(error, trial.case.text), detail=outcome.diagnostics
        )
    elif outcome.status == "crash":
        stack = target.stack_of(trial.case.text, trial.pipeline, outcome)
        site, scattered = crash_site(stack, lambda text: generalize(text).text, after_pass=bool(trial.pipeline))
        # A lone frame is often just the way into the pass.
        precision = Precision.SCATTERED if scattered else Precision.VAGUE if _FRAME.fullmatch(site) else Precision.EXACT
        where = f"in {site}" if site else f"({stack.rpartition(chr(10))[2]})"
        trial.find("crash", "verify", f"{who} crashes {where}", signature=Signature(site, precision), detail=stack)


def generalize(error: str, program: str = "") -> Signature:
    """A diagnostic without its numbers, names and types, which change from one program to the next."""
    said = re.sub(r"^'[^']*' op ", "", error)
    subject = error.removesuffix(said)
    said = re.sub(r"(?<!\w)'[^']*'|@\S+|\b(?:i\d+|b?f\d+|index)\b|memref<.*>|\d+", "_", said)
    said = re.sub(r"\(_(?:, _)*\)|\(\)", "_", said)[:160]
    if re.search(_AFFINE_OPERAND, said):
        return Signature("an affine op's operand is no valid dimension or symbol")
    if re.match("branch has|type mismatch for bb", said):
        return Signature("a branch's operands do not fit its successor", Precision.VAGUE)
    if re.match(_OPERAND_TYPE, said) and subject and subject.removesuffix(" op ").replace("'", '"') in program:
        # The op was there before, so it is a bystander.
        return Signature("an operand has the wrong type", Precision.SCATTERED)
    text = said if re.match(_ANY_OP, said) else subject + said
    precision = Precision.SCATTERED if text == _DANGLING else Precision.VAGUE if _VAGUE.match(text) else Precision.EXACT
    return Signature(text, precision)


def restored(kind: str, check: str, text: str, *, scattered: bool = False) -> Signature:
    """A signature that was stored without its precision, as format 1 does."""
    is_vague = check == "semantics" or kind == "hang" or (_FRAME.fullmatch if kind == "crash" else _VAGUE.match)(text)
    return Signature(text, Precision.SCATTERED if scattered else Precision.VAGUE if is_vague else Precision.EXACT)
