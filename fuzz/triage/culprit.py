"""Finds by experiment which pass, and within it which pattern or fold, is to blame for a finding.

MLIR can stop attempting patterns after any number of attempts. The fewest that still fail end with the guilty
one. If the failure needs none, it is the pass's own code, or the folds and the region simplification of its driver.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from ...oracle.execution.reference import QUICK
from ...oracle.ir import parse
from ...oracle.listener.trace import FOLD
from ..checks import Case, Checker, Report
from ..checks.checker import ON_REQUEST, WITNESS
from ..checks.findings import Finding, Json, Precision
from ..checks.folding import FOLDS_AS_CONVERSION
from ..passes.catalogue import CANONICALIZE, CATALOGUE, kin_of, lowers
from ..passes.patterns import short_name, switched_off
from ..passes.pipeline import Pass
from ..targets import Target, actions, executable_of
from ..targets.actions import Attempt
from ..targets.executable import Executable
from .changes import Change
from .names import family, op_names

_UNNAMED, _REGIONS = "(unnamed)", "(region simplification)"
"""In place of a pattern's name."""
_ONE_REWRITE = "max-iterations=1 max-num-rewrites=1 region-simplify=disabled"
_FLAKY_TRIES = 4
_HANG = 0.5
"""Seconds after which a program that is known to hang is taken to do so again."""
_LAST_ATTEMPTS = 40
_MOST_STEPS = 4


class Step(Enum):
    """How closely the culprit is known."""

    PASS = auto()
    PATTERN = auto()
    FOLD = auto()
    REGIONS = auto()
    """The greedy driver's simplification of regions."""


@dataclass(frozen=True)
class Culprit:
    step: Step
    passes: str
    """One, unless it takes several together."""
    before: str
    after: str
    """The program around the guilty step. `after` is empty if the step does not end, and both if no step is known."""
    pattern: str | None = None
    op: str | None = None
    ops: tuple[str, ...] = ()
    """In place of `op`: those that the pass changed, or that the failure needs."""
    label: str = ""
    """The pattern's name as the target spells it."""
    confirmed: bool | None = None
    """Whether the failure goes away with the pattern switched off. None where that cannot be done."""
    is_isolated: bool = False
    """Nothing else has happened between `before` and `after`."""
    damage: Finding | None = None
    """The invalid IR that the rewrite leaves when the pass stops right after it."""
    takes_any_op: bool = False
    """The pattern is tried on every op, as one that applies an analysis is. Its root then says little."""

    @property
    def name(self) -> str:
        """Of the step within the pass, or "" if none is known. A part of the bug's key."""
        if self.step is Step.FOLD:
            return f"the fold of {self.op}" if self.op else "a fold"
        if self.step is Step.REGIONS:
            return "region simplification"
        return f"a pattern of {self.op}" if self.pattern == _UNNAMED else self.pattern or ""

    @property
    def summary(self) -> str:
        """For a title."""
        is_named = self.step is Step.PATTERN and self.pattern != _UNNAMED and self.op
        return f"{self.name} on {self.op}" if is_named else self.name or ", ".join(self.ops)

    def to_json(self) -> Json:
        """The fields that it adds to a finding."""
        op = self.op or (self.ops[0] if len(self.ops) == 1 else None)
        rewrite = {"before": self.before, "after": self.after or None, "confirmed": self.confirmed, "label": self.label}
        return {
            "culprit": {"pass": self.passes or None, "pattern": self.pattern, "op": op},
            "rewrite": rewrite if self.before else None,
        }


class Blamed(NamedTuple):
    finding: Finding
    """The failure of the guilty pass alone, on what the passes before it made."""
    culprit: Culprit


def whole_pass(finding: Finding) -> Culprit:
    """What is known without an experiment."""
    if label := finding.extra.get("pattern"):  # the probe has seen it at work
        if label.startswith(FOLD):
            return Culprit(Step.FOLD, finding.passes, "", "", op=label.removeprefix(FOLD))
        return Culprit(Step.PATTERN, finding.passes, "", "", short_name(label))
    return Culprit(Step.PASS, finding.passes, finding.program * bool(finding.output), finding.output)


def blame(checker: Checker, finding: Finding) -> Blamed:
    opt = executable_of(checker.target)
    if not finding.pipeline or finding.check in ON_REQUEST:
        return Blamed(finding, whole_pass(finding))
    # A crash can turn up under any check. The tool that the experiments run on may not be able to make that one.
    checks = [name if name not in ON_REQUEST else "verify" for name in checker.checks]
    plain = Checker(checker.target, checks, timeout=checker.timeout)
    finding = _guilty_pass(plain.with_timeout(timeout_for(plain, finding)), finding)
    for _ in range(_MOST_STEPS):
        result = _Experiments(plain, opt, finding).run() if opt and len(finding.pipeline) == 1 else None
        if not isinstance(result, Finding):
            return Blamed(finding, result or whole_pass(finding))
        finding = result
    return Blamed(finding, whole_pass(finding))


def timeout_for(checker: Checker, finding: Finding) -> float:
    return min(checker.timeout, _HANG) if finding.kind == "hang" else checker.timeout


def _guilty_pass(checker: Checker, finding: Finding) -> Finding:
    """A pass that has another's patterns gives way to that one.

    A registered pipeline is taken apart, and so is a pass that ends by canonicalizing.
    """
    folding = FOLDS_AS_CONVERSION if finding.kind == "hang" and len(finding.pipeline) == 1 else ()
    for each in checker.target.available([*folding, *kin_of(finding.pipeline)]):
        found = checker.again(replace(finding, pipeline=(each,)))
        if not found or (found.signature, found.witness) != (finding.signature, finding.witness):
            continue
        if finding.passes in CATALOGUE or each in folding or found.output == finding.output != "":
            return replace(found, flaky=finding.flaky)
    parts: list[Pass] = []
    opt = executable_of(checker.target)
    is_unknown = any(each.name not in CATALOGUE or CATALOGUE[each.name].is_pipeline for each in finding.pipeline)
    for each in actions.expanded(opt, finding.pipeline) if opt and is_unknown else finding.pipeline:
        entry = CATALOGUE.get(each.name)
        first = entry and entry.without_canonicalizing
        if first and not each.options and checker.target.available([each._replace(options=first)]):
            parts += [each._replace(options=first), CANONICALIZE]
        else:
            parts.append(each)
    if len(parts) == 1:
        return finding
    (alone,) = checker.blame([replace(finding, pipeline=tuple(parts))], WITNESS)
    if len(alone.pipeline) > 1 or not _is_alike(alone, finding):
        return finding
    return replace(alone, flaky=finding.flaky)


def _is_alike(one: Finding, other: Finding) -> bool:
    """Damaged IR ends in a crash or in an error of the verifier, as chance has it."""
    return one.check == other.check and (one.kind == other.kind or {one.kind, other.kind} == {"crash", "invalid-ir"})


def _folding_in(site: str, names: Iterable[str]) -> str | None:
    """The op whose fold a crash site names: `vector.shape_cast` for `vector::ShapeCastOp::fold`."""
    found = re.search(r"(\w+)::(\w+)Op::fold\b", site)
    spellings = (found[2].lower(), f"{found[1]}{found[2]}".lower().replace("_", "")) if found else ()
    return next((name for name in sorted(names) if re.sub("[._]", "", name) in spellings), None)


class _Experiments:
    """On a finding of one pass."""

    def __init__(self, checker: Checker, opt: Executable, finding: Finding) -> None:
        self.checks, self.timeout = checker.checks, timeout_for(checker, finding)
        self.opt, self.finding = opt, finding
        (self.guilty,) = finding.pipeline
        self.is_canonicalize = self.guilty.name == CANONICALIZE.name
        self.case = self._case(finding.program)
        self.attempts = actions.attempts(opt, finding.program, finding.pipeline, self.timeout)

    def _case(self, text: str) -> Case:
        """The witness comes first, so a few more inputs will do."""
        return Case(None, WITNESS if self.finding.call else QUICK, text=text, call=self.finding.call)

    def _try(self, target: Target, each: Pass, case: Case | None = None) -> tuple[Finding | None, Report]:
        checker, report = Checker(target, self.checks, timeout=self.timeout), Report()
        for _ in range(_FLAKY_TRIES if self.finding.flaky else 1):
            report = checker.check([case or self.case], (each,))[0]
            if found := next(filter(self._is_ours, report.findings), None):
                return replace(found, flaky=self.finding.flaky), report
        return None, report

    def _is_ours(self, found: Finding) -> bool:
        """A conversion to llvm that is stopped halfway leaves invalid IR of its own."""
        is_other = lowers(found.pipeline) and found.kind == "invalid-ir" and found.signature != self.finding.signature
        return _is_alike(found, self.finding) and not is_other

    def _with(self, options: str) -> Pass:
        """An option may be given only once."""
        names = {option.partition("=")[0] for option in options.split()}
        kept = [option for option in self.guilty.option_list() if option.partition("=")[0] not in names]
        return self.guilty._replace(options=" ".join([*kept, options]))

    def run(self) -> Culprit | Finding | None:
        """A finding is the same failure further on, where a sound rewrite has only led up to it."""
        if not self.attempts and not self.is_canonicalize:
            return None
        tried: dict[int, tuple[Finding | None, Report]] = {}

        def fails(count: int) -> bool:
            if count not in tried:
                tried[count] = self._try(actions.limited(self.opt, count), self.guilty)
            return tried[count][0] is not None

        if fails(0):
            return self._without_patterns(tried[0][0] or self.finding)
        if self.finding.kind == "hang":
            return self._endless()
        count = bisect_left(range(len(self.attempts) + 1), True, lo=1, key=fails)
        if count > len(self.attempts):  # it does not show in this tool, or not this time
            return None
        (found, _), (_, sound), attempt = tried[count], tried[count - 1], self.attempts[count - 1]
        is_half_done = not (self.is_canonicalize or sound.judged) and self.finding.check == "semantics"
        is_half_done |= lowers(self.finding.pipeline) and bool(sound.findings)
        if (sound.refused or is_half_done) and self.finding.kind != "crash":
            return self._converted()
        # With fewer attempts the driver folds on, perhaps until the root is gone.
        before = sound.texts[1] if sound.texts and f'"{attempt.root}"(' in sound.texts[1] else self.finding.program
        culprit = self._named(attempt, before, found.output if found else "")
        return self._isolated(culprit) if self.is_canonicalize else culprit

    def _isolated(self, culprit: Culprit) -> Culprit | Finding:
        """Folds follow each attempt, and may be the guilty ones. Only `canonicalize` can stop short of them."""
        wrong, sound = self._try(self.opt, self._with(_ONE_REWRITE), self._case(culprit.before))
        if wrong:
            # A crash with a site would go by that site, which for damaged IR is whichever op is folded next.
            is_clear = Precision.EXACT in (wrong.signature.precision, self.finding.signature.precision)
            damage = wrong if wrong.kind == "invalid-ir" and is_clear and not wrong.scattered else None
            return replace(culprit, after=wrong.output, is_isolated=True, damage=damage)
        later = self._try(self.opt, self.guilty, self._case(sound.texts[1]))[0] if sound.texts else None
        return later or replace(culprit, is_isolated=True)

    def _named(self, attempt: Attempt, before: str, after: str) -> Culprit:
        label, root = attempt.label, attempt.root
        takes_any_op = bool(label) and any(each.label == label and not family(each.root) for each in self.attempts)
        culprit = Culprit(Step.PATTERN, self.guilty.name, before, after, short_name(label) or _UNNAMED, root or None)
        return replace(culprit, label=label, confirmed=self._is_cured_without(label), takes_any_op=takes_any_op)

    def _is_cured_without(self, label: str) -> bool | None:
        without = switched_off(self.guilty, [label])
        if not label or not self.opt.available([without]):
            return None
        if not self._try(self.opt, without)[0]:
            return True
        if self.finding.kind == "hang":
            return None
        left = actions.attempts(self.opt, self.finding.program, (without,), self.timeout)
        return None if any(each.label == label for each in left) else False

    def _converted(self) -> Culprit | None:
        """A conversion gives no output unless it is whole, so only a pattern that was alone can be blamed.

        One to llvm also takes the function and its constants, which are in any program.
        """
        attempts = [each for each in self.attempts if family(each.root) or not lowers(self.finding.pipeline)]
        attempts = attempts or self.attempts
        if len({each.label for each in attempts}) > 1:
            return None
        return replace(self._named(attempts[0], self.finding.program, self.finding.output), is_isolated=True)

    def _endless(self) -> Culprit | None:
        """Patterns that undo each other stop under any limit. One of the last is needed for the cycle."""
        for attempt in {(each.label, each.root): each for each in reversed(self.attempts[-_LAST_ATTEMPTS:])}.values():
            if (culprit := self._named(attempt, self.finding.program, "")).confirmed:
                return culprit
        return None

    def _without_patterns(self, found: Finding) -> Culprit | None:
        if not self.is_canonicalize:
            return None
        folded = self._try(actions.limited(self.opt, 0), self._with("region-simplify=disabled"))[0]
        if not folded:
            return Culprit(Step.REGIONS, self.guilty.name, found.program, found.output, _REGIONS, confirmed=True)
        names = op_names(folded.program)
        root = Change(parse(folded.program), folded.output).root(self.opt.unregistered(names))  # those have no fold
        op = _folding_in(self.finding.signature.text, names) or (root and root.name)
        culprit = Culprit(Step.FOLD, self.guilty.name, folded.program, folded.output, op=op, is_isolated=True)
        return replace(culprit, damage=folded) if found.kind == "invalid-ir" == self.finding.kind else culprit
