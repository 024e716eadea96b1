"""`mlirfuzz compare`."""

import time

from ...oracle.execution.sweep import Sweep, is_small
from ..checks import Case
from ..checks.comparison import Compared, compare
from ..checks.findings import Json, stable_id
from ..checks.inspection import NoSuchFunction, Request, call_in, load
from ..checks.tally import Tally
from ..errors import UserError
from ..inputs.sources import Chunk, read_chunks
from ..targets import Target, TargetSpec, open_target
from ..wording.reasons import words
from .output import conclude, counted, summary_of


def run(
    paths: tuple[str, str], spec: TargetSpec, request: Request, seconds: float | None, *, as_json: bool, strict: bool
) -> int:
    if paths == ("-", "-"):
        raise UserError("only one of SOURCE and RESULT can be standard input")
    started, tally = time.monotonic(), Tally()
    findings: list[Json] = []
    functions: list[Json] = []
    with open_target(spec) as target:
        about = {"name": target.name, "version": target.version}
        pairs = _pairs(target, paths, request)
        for chunk, source, result in pairs:
            for each in compare(source, result.module, seconds and seconds / len(pairs)):
                tally.count(each.report)
                functions.append(_counts(each, chunk))
                for finding in each.report.findings:
                    id = stable_id(f"{finding.group} {each.function}")
                    findings.append(finding.to_json(id, reproducer=chunk.path, line=chunk.line))
                if not as_json:
                    print(_verdict(each, chunk), flush=True)
    document = summary_of(tally, about, len(pairs), time.monotonic() - started, findings)
    document |= {"exhaustive": all(each["exhaustive"] for each in functions), "functions": functions}
    falls_short = conclude(tally, document, tally.emptiness(), as_json=as_json, strict=strict)
    return 1 if findings else 2 if falls_short else 0


def _pairs(target: Target, paths: tuple[str, str], request: Request) -> list[tuple[Chunk, Case, Case]]:
    """The chunks of the two files, in order. All are read before any is judged."""
    sources, results = (read_chunks(path, target) for path in paths)
    if len(sources) != len(results):
        raise UserError(f"{paths[0]} has {counted(len(sources), 'chunk')}, and {paths[1]} has {len(results)}")
    pairs: list[tuple[Chunk, Case, Case]] = []
    passed_over: list[NoSuchFunction] = []
    for chunk, other in zip(sources, results, strict=True):
        (module, text), (result, result_text) = load(target, chunk), load(target, other)
        try:
            call = call_in(module, chunk, request)
        except NoSuchFunction as error:
            passed_over.append(error)
            continue
        source = Case(module, request.effort, text=text, function=request.function, call=call)
        pairs.append((chunk, source, Case(result, text=result_text)))
    if not pairs:
        raise passed_over[0]
    return pairs


def _counts(compared: Compared, chunk: Chunk) -> Json:
    sweep = compared.sweep
    return {
        "function": compared.function or None,
        "line": chunk.line,
        "judged": compared.report.judged,
        "exhaustive": bool(sweep and sweep.exhaustive),
        "agreed": sweep.plain.agreed if sweep else 0,
        "undefined": sweep.plain.undefined if sweep else 0,
        "inconclusive": sweep.plain.doubts.total() if sweep else 0,
        "with_poison": sweep.poisoned.tried if sweep else 0,
    }


def _verdict(compared: Compared, chunk: Chunk) -> str:
    function, report, sweep = compared
    head = f"{chunk.place}:" + f" @{function}:" * bool(function)
    if report.findings:
        finding = report.findings[0]
        return f"{head} {finding.kind}; the source's behaviour comes first\n    {finding.message[:1000]}"
    if not report.judged:
        return f"{head} not judged: {words(report.inconclusive[0])}"
    if not (sweep and sweep.plain.agreed):
        return f"{head} the two programs are the same"
    return f"{head} {_extent(sweep)}"


def _extent(sweep: Sweep) -> str:
    plain = sweep.plain
    if sweep.exhaustive:
        text = f"correct on every input ({plain.tried:,})"
    else:
        text = f"no difference on {counted(plain.agreed, 'input')}, which is no proof"
        text += ": time ran out, and --time gives more" * (is_small(sweep.function) and sweep.ran_out)
    remarks = [f"the source is undefined on {plain.undefined:,}"] * bool(plain.undefined)
    remarks += [f"{count:,} inconclusive: {words(reason)}" for reason, count in plain.doubts.most_common(3)]
    remarks += [f"{sweep.poisoned.tried:,} more had poison arguments"] * bool(sweep.poisoned.tried)
    return "; ".join([text, *remarks])
