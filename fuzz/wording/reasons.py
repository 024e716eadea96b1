"""Why something is inconclusive, in the words under which summaries count it."""

from enum import Enum

from ...oracle.execution.reasons import Reason, Why


class Obstacle(Enum):
    """The causes that lie outside the oracle. `{}` stands for the subject."""

    REJECTED = "the target rejects the program"
    REJECTED_AS_EXPECTED = "the target rejects the program, as its test expects"
    FAILS_AS_EXPECTED = "the pass fails, as its test expects"
    LOST = "the target's run was lost: {}"
    UNREADABLE_OUTPUT = "unreadable output: {}"
    ONLY_READ = "no pass is named, so the program was only read"
    NOT_REPEATED = "a failure did not repeat alone"
    POSTPONED = "a failure was left for the next run to confirm"
    OUT_OF_CONTRACT = "the input is outside the pass's contract"
    IDLE_RACE = "a race needs a tensor that nothing reads"
    UNSOUND = "no run shows that the program of a failure is defined"
    TRACE_CUT_SHORT = "the trace ends before the pass does"
    LARGE_TRACE = "IR of over 1,000 ops is not verified after each rewrite"
    NO_CUSTOM_FORM = "a mutant verifies, but is not read back from its custom form"
    FOREIGN_SCHEDULE = "a seed's schedule may assume more than its program shows"
    PARTIAL_CONVERSION = "a conversion that has no row in the catalogue may assume that others have run"
    IMPLIED_BODY = "a conversion may assume that named structured ops have been lowered"
    NO_WRONG_STEP = "a whole lowering changes a result, but none of its steps is seen to"
    NATIVE_ONLY = "the verdict rests on native runs alone, which agree"
    NO_NATIVE_RUN = "no two native runs to compare: {}"
    SAME_AS_BASELINE = "the baseline gives the same output"
    INHERITED = "the baseline fails in the same way"
    NO_BASELINE = "the baseline cannot run a program that fails"
    OUR_FAULT = "a fault in mlirfuzz itself: {}"
    NO_MODEL = "the {} check has no model of this pipeline"
    NO_VARIANT = "the target behaves like no MLIR version that the exact models know"
    NO_DRIVER = "the pipeline calls no rewrite driver"
    NO_DIALECT = "the program defines no IRDL dialect"
    NO_PROBE_ANSWERS = "the probe gave no answers: {}"
    TOO_MANY_PAIRS = "over {} ops, too many to compare each pair"

    def about(self, subject: object = "") -> Reason:
        return Reason(self, str(subject))


_ORACLE: dict[Enum, str] = {
    Why.UNKNOWN_OP: "unknown op {}",
    Why.UNKNOWN_TYPE: "unsupported type {}",
    Why.UNKNOWN_ATTRIBUTE: "unsupported attribute {}",
    Why.UNSUPPORTED: "{}",
    Why.OPEN: "{}",
    Why.GAP_IN_THE_DOCS: "{}",
    Why.TOO_LARGE: "{}",
    Why.UNDEFINED_INPUT: "input has undefined behaviour",
    Why.OVERSIZED_SHIFT: "input shifts by too much",
    Why.WRITE_TO_A_CLONE: "input writes to the source or the result of a clone",
    Why.WRITE_TO_A_TENSOR: "input writes to a buffer that a tensor may share",
    Why.OUT_OF_FUEL: "out of fuel",
    Why.NO_INPUT: "no input to try",
    Why.NO_FUNCTION: "no function to run",
    Why.LOOSE_CODE_CHANGED: "code outside any function has changed",
    Why.SIGNATURE_CHANGED: "function removed or given another signature",
    Why.GLOBAL_CHANGED: "a public global is gone or has another type",
    Why.MAY_BE_DEAD: "the pass may take a private function that nothing calls for dead",
    Why.LIBRARY_CALL: "the output calls a library function that the pass has declared",
    Why.MOVED_ABOVE_ASSERTION: "an op may have been moved above the assertion that guards it",
    Why.RESULT_COPIED: "a result has become a copy, as only a deallocation pass may have it",
    Why.SPECULATED_ACCESS: "an access to a tensor may have been moved out of the region that guards it",
    Why.FOREIGN_SPACE: "an access out of bounds may be defined in a dialect's own memory space",
    Why.SPECULATED_LOOP: "the output runs a long loop that the input skips",
    Why.MUCH_SLOWER: "the output runs much longer than the input",
}


def words(reason: Reason) -> str:
    template: str = _ORACLE.get(reason.why) or reason.why.value
    return template.format(reason.subject)
