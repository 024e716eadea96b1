"""Says how many of the functions in some test files are judged under a pipeline, each function on its own.

A `--reader` turns a chunk into generic form where the target cannot read its syntax.
"""

from collections import Counter

from common import arguments, target_named

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.inputs.sources import read_chunks
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.fuzz.wording.reasons import words
from mlirfuzz.oracle.execution.reference import THOROUGH
from mlirfuzz.oracle.ir import parse
from mlirfuzz.oracle.ir.symbols import each_function


def functions_in(path, target, reader):
    """Each with the symbols that it needs."""
    for chunk in read_chunks(path, target):
        outcome = target.run_one(chunk.text)
        outcome = outcome if outcome.status == "ok" else reader.run_one(chunk.text)
        if outcome.status != "ok":
            print(f"    a chunk is not read: {outcome.first_error()[:100]}")
            continue
        yield from ((name, str(part)) for name, part in each_function(parse(outcome.text)))


def main():
    options = arguments(__doc__.partition("\n")[0], files="", pipeline="canonicalize", reader="")
    with target_named(options.target) as target, target_named(options.reader or options.target) as reader:
        checker, pipeline = Checker(target), target.resolve(parse_pipeline(options.pipeline))
        for path in options.files.split():
            names, texts = zip(*functions_in(path, target, reader), strict=True)
            read = {
                name: each.text
                for name, each in zip(enumerate(names), target.run(texts, ()), strict=True)
                if each.status == "ok"
            }
            cases = [Case(parse(text), THOROUGH, text=text, function=name) for (_, name), text in read.items()]
            judged, reasons = Counter(), Counter()
            for (_, name), report in zip(read, checker.reports(cases, pipeline), strict=True):
                judged[report.changed] += report.judged
                reasons.update([] if report.judged else map(words, report.inconclusive[:1]))
                for finding in report.findings:
                    print(f"    {name}: ...{finding.message[-150:]}")
                reasons.update(["refused"] * bool(report.refused and not report.judged))
            share = judged.total() / len(read)
            print(f"{path}: {len(read)} of {len(names)} functions are read, and {share:.1%} of those judged")
            print(f"    {judged[True]} by running them. Not judged: {dict(reasons.most_common())}", flush=True)


if __name__ == "__main__":
    main()
