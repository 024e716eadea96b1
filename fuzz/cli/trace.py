"""`mlirfuzz trace`."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ...oracle.execution.reasons import Reason
from ...oracle.execution.stops import Inconclusive
from ...oracle.listener import RULES, Event, TraceError, Violation
from ...oracle.listener.trace import ENDS
from ..checks import listener, verify
from ..checks.case import Case, Trial
from ..checks.close_looks import closely
from ..checks.findings import Finding, Json, stable_id
from ..checks.inspection import load
from ..errors import UserError
from ..inputs.plans import Plan, Planner
from ..inputs.sources import Chunk, expand, read_chunks
from ..passes.patterns import short_name
from ..targets import TargetSpec, open_target
from ..targets.probe import NoProbe, probe_of
from ..triage.identity import group_of
from ..wording.reasons import words
from .output import counted, finding_text, note, print_json, summary


class _Result:
    def __init__(self, rule: str | None) -> None:
        self.rule = rule
        self.events: list[Json] = []
        self.findings: list[Json] = []
        self.inconclusive: Counter[str] = Counter()
        self.programs = self.refused = 0

    def add(
        self,
        events: Sequence[Event],
        violations: Sequence[Violation],
        findings: Sequence[Finding],
        path: str,
        line: int,
    ) -> None:
        marked = [{**event, "violations": list[Json]()} for event in events]
        for violation in violations:
            fields = {name: getattr(violation, name) for name in ("invariant", "subject", "name", "pattern")}
            marked[violation.position]["violations"].append(fields)
        self.events += marked
        self.programs += 1
        for finding in findings:
            count = sum(
                listener.findings_of(events, [each], (), "")[0].signature == finding.signature for each in violations
            )
            self.findings.append(
                finding.to_json(stable_id(group_of(finding)), reproducer=path, line=line, count=count or 1)
            )


def run(file: str, spec: TargetSpec, driver: str | None, pipeline: str | None, rule: str | None, as_json: bool) -> int:
    if driver and pipeline:
        raise UserError("give --driver or --pipeline, not both")
    if rule and rule not in RULES:
        raise UserError(f"there is no erasure rule '{rule}'. Choose from: {', '.join(RULES)}")
    expand([file])
    started, result = time.monotonic(), _Result(rule)
    if file.endswith(".jsonl"):
        about = {"name": "a recorded trace", "version": "unknown"}
        _recorded(file, result)
    else:
        with open_target(spec) as target:
            about = {"name": target.name, "version": target.version}
            planner = Planner(target)
            for chunk in read_chunks(file, target, pipeline):
                _live(planner, chunk, driver, pipeline, result)
    seconds = time.monotonic() - started
    if as_json:
        document = summary(
            about,
            result.programs,
            result.programs,
            seconds,
            result.refused,
            result.inconclusive,
            result.findings,
        )
        print_json(document | {"events": result.events})
    else:
        print("\n".join(_lines(result.events)))
        for finding in result.findings:
            print(finding_text(finding, f"{finding['reproducer']}:{finding['line']}"))
        for reason in result.inconclusive:
            print(f"inconclusive: {reason}")
        shown = sum(event["event"] not in ("begin", "snapshot", "end") for event in result.events)
        print(f"{counted(shown, 'event')}, {counted(sum(len(e['violations']) for e in result.events), 'violation')}")
    return int(bool(result.findings))


def _recorded(file: str, result: _Result) -> None:
    try:
        lines = Path(file).read_text(encoding="utf-8-sig").splitlines()
        events = [json.loads(line) for line in lines if line.strip()]
        if not events or events[0]["event"] != "begin":
            raise TraceError("it does not start with a begin event")
        violations = listener.violations_in(events, result.rule)
        result.add(events, violations, listener.findings_of(events, violations, (), ""), file, 1)
        _lines(result.events)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        problem = f"an event lacks the field {error}" if isinstance(error, KeyError) else error
        raise UserError(f"{file} is no trace that we can read: {problem}") from None


def _plan(planner: Planner, chunk: Chunk, driver: str | None, text: str | None) -> Plan:
    if name := driver or (not text and chunk.header("driver")):
        return Plan(planner.target, probe_of(planner.target).driver(name))
    plans, skipped = ([planner.given(text, chunk.path)], []) if text else planner.of(chunk)
    for each in skipped:
        note(each.note(chunk.path))
    plan = next((plan for plan in plans if plan.pipeline), None)
    if not plan:
        raise UserError(f"{chunk.place} names no driver and no pipeline that can be run.\nTry: --driver greedy")
    if any(each.name != "cse" for each in plan.pipeline) and not probe_of(plan.target).sees_into_passes:
        raise NoProbe(f"{plan.target.name} is linked statically, so its passes cannot be traced.\nTry: --driver greedy")
    return plan


def _live(planner: Planner, chunk: Chunk, driver: str | None, text: str | None, result: _Result) -> None:
    target, pipeline, *_ = _plan(planner, chunk, driver, text)
    read = target.run_one(chunk.text)
    if read.status in ("crash", "hang"):
        trial = Trial(Case(None, text=chunk.text), (), read)
        verify.check(target, trial)
        result.add([], [], trial.report.findings, chunk.path, chunk.line)
        return
    module, generic = load(target, chunk, read)
    probe = probe_of(target)
    (first,), doubts = probe.record([generic], pipeline), list[Reason]()
    outcome, events = recording = closely(probe, generic, pipeline, first, listener.violations_in, target.spec.timeout)
    violations = listener.judged(recording, doubts, result.rule)
    result.inconclusive.update(map(words, doubts))
    try:
        violations += listener.against_model(target, module, pipeline, events)
    except Inconclusive as doubt:
        result.inconclusive[words(doubt.reason)] += 1
    trial = Trial(Case(module, text=generic), pipeline, outcome)
    verify.check(probe.target, trial)
    if outcome.status == "refused":
        result.refused += 1
        note(f"{chunk.place}: the pass refuses this input: {outcome.first_error()}")
    elif not events and not trial.report.findings:
        raise UserError("the pipeline calls none of the greedy, walk and conversion drivers, so it has no events")
    findings = listener.findings_of(events, violations, pipeline, generic) + trial.report.findings
    result.add(events, violations, findings, chunk.path, chunk.line)


def _lines(events: Sequence[Json]) -> list[str]:
    lines: list[str] = []
    depth = 0
    for event in events:
        kind = event["event"]
        subject = f"{event.get('name', 'op')} #{event['op']}" if "op" in event else f"block #{event.get('block')}"
        if kind == "begin":
            lines.append(f"{event['driver']} driver" + " (events come after the fact)" * bool(event.get("delayed")))
            depth = 1
        elif kind == "pattern-begin":
            lines.append(f"{'  ' * depth}{short_name(event.get('pattern') or 'a pattern')} on {subject}")
            depth += 1
        elif kind == "fold-begin":
            lines.append(f"{'  ' * depth}the fold of {subject}")
            depth += 1
        elif kind == "invalid":
            lines.append(f"{'  ' * depth}the IR does not verify: {event.get('error')}")
        elif kind in ENDS:
            depth = max(depth - 1, 1)
        elif kind == "end" and "changed" in event:
            stale = f", {counted(event['stale'], 'erased region')} still in DominanceInfo" if event.get("stale") else ""
            lines.append(f"  changed = {json.dumps(event['changed'])}{stale}")
        elif kind == "truncated":
            lines.append("  (too many events; the rest are left out)")
        elif kind not in ("snapshot", "end"):
            verb = kind.removeprefix("block-") + " (a move)" * bool(event.get("moved"))
            lines.append(f"{'  ' * depth}{verb} {subject}" + (f" by #{event['by']}" if event.get("by") else ""))
        lines += [
            f"{'  ' * depth}!! {each['invariant']}: {each['name']} #{each['subject']}" for each in event["violations"]
        ]
    return lines
