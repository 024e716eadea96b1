"""Helpers that several test files share."""

import json
import sys
from importlib import resources
from pathlib import Path

import forked

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.fuzz.targets import conda
from mlirfuzz.fuzz.triage.diagnosis import diagnose
from mlirfuzz.fuzz.triage.naming import Naming
from mlirfuzz.fuzz.wording.reasons import words
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.programs import Limits, generate
from mlirfuzz.oracle.execution.reference import THOROUGH
from mlirfuzz.oracle.ir import parse

CORPUS = Path(str(resources.files("mlirfuzz.corpus")))
COMMAND = [sys.executable, "-m", "mlirfuzz.fuzz.cli"]


def load(target, text):
    outcome = target.run_one(text)
    assert outcome.status == "ok", outcome.diagnostics
    return parse(outcome.text)


def report_on(target, text, pipeline, *checks):
    passes = target.resolve(parse_pipeline(pipeline)) if pipeline else ()
    return Checker(target, checks).check([Case(load(target, text), THOROUGH)], passes)[0]


def diagnosis_of(target, text, pipeline):
    """As `check` gives it, for the first finding."""
    return diagnose(Checker(target), report_on(target, text, pipeline).findings[0])


def known_as(target, diagnosis):
    naming = Naming(target.release)
    return naming.label(naming.name(diagnosis.identity))["known"]


def programs(profile, count, release=19, **damping):
    limits = Limits(release, damping={name.replace("_", "-"): factor for name, factor in damping.items()})
    return [generate(seeded_bytes(profile, index), profile, limits) for index in range(count)]


def cli(*args, cwd=None, stdin=""):
    """Coverage takes a second to set up, so a campaign has it only on request."""
    words = list(map(str, args))
    words[1:1] = ["--no-coverage"] * (words[:1] == ["run"] and "--coverage" not in words)
    done = forked.run(words, cwd, stdin)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def cli_json(*args, **options):
    done = cli(*args, "--json", **options)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def wrapper(folder, body):
    """An mlir-opt with a planted fault.

    `body` is Python that sees `args`, and the input as `text` and as `data`, which it may replace. It may
    call `real` with edits for the output and for the diagnostics.
    """
    real = conda.ensure(conda.DEFAULT) / "bin" / "mlir-opt"
    path = folder / "faulty-opt"
    path.write_text(f"""#!{sys.executable} -S
import os, subprocess, sys
args, data = sys.argv[1:], sys.stdin.buffer.read()
text = data.decode("latin-1")
def real(edit=str, said=str):
    done = subprocess.run([{str(real)!r}, *args], input=data, capture_output=True)
    sys.stdout.buffer.write(edit(done.stdout.decode("latin-1")).encode("latin-1"))
    sys.stderr.write(said(done.stderr.decode()))
    sys.exit(done.returncode)
{body}
real()
""")
    path.chmod(0o755)
    return str(path)


def case_text(name):
    return (Path(__file__).parent / "cases" / f"{name}.mlir").read_text()


def doubts(result):
    """The reasons of a report or a verdict, as a summary words them."""
    return [words(reason) for reason in result.inconclusive]
