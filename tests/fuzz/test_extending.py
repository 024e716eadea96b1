import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import CORPUS, cli_json, programs, report_on, wrapper

from mlirfuzz.fuzz import api
from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.checks.threads import ON_ONE_THREAD
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.fuzz.targets import TargetSpec, open_target
from mlirfuzz.generators.builders.dynamic import dynamic_program
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.programs import Limits, generate

ROOT = Path(__file__).parents[2]


def pytest_in(folder, *args):
    command = [sys.executable, "-m", "pytest", "-q", "--hypothesis-seed=1", *args]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_the_docs_test_passes_for_cse_and_fails_small_for_arith_expand(tmp_path, mlir):
    snippet = re.search(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.DOTALL)[1]
    assert snippet.count("\n") <= 5
    (tmp_path / "test_cse.py").write_text(snippet.replace('programs("cse"', 'programs("cse", examples=50'))
    patient = snippet.replace('programs("cse"', 'programs("cse", examples=5000')  # it stops at the first failure
    (tmp_path / "test_expand.py").write_text(patient.replace("cse", "arith-expand"))
    done = pytest_in(tmp_path, "-n", "2")
    assert "1 failed, 1 passed" in done.stdout and "FAILED test_expand.py" in done.stdout
    reproducer = re.search(r"// RUN: .*?\nE +\}", done.stdout, re.DOTALL)[0]
    assert "div" in reproducer and reproducer.count("\n") < 14


def test_reproducers_are_collected_only_on_request(tmp_path, mlir):
    for name in ("expand-ceildivsi-min", "intrange-ceildivsi-min"):
        (tmp_path / f"{name}.mlir").write_text((CORPUS / f"{name}.mlir").read_text())
    assert "no tests ran" in pytest_in(tmp_path).stdout
    assert "1 failed, 1 passed" in pytest_in(tmp_path, "--mlir-reproducers").stdout


def test_the_plugin_imports_nothing_of_ours_until_it_is_used(tmp_path):
    loaded = "sorted(m for m in sys.modules if m.startswith('mlirfuzz'))"
    expected = ["mlirfuzz", "mlirfuzz.fuzz", "mlirfuzz.fuzz.pytest_plugin"]
    (tmp_path / "test_a.py").write_text(f"import sys\ndef test_a(): assert {loaded} == {expected}")
    assert pytest_in(tmp_path).returncode == 0


def test_the_api_reports_findings_as_data(mlir):
    result = api.check(mlir, (CORPUS / "canon-index-cast-roundtrip.mlir").read_text())
    assert [(finding.kind, finding.witness["expected"]) for finding in result.findings] == [("miscompile", [-56])]
    with pytest.raises(api.UserError, match="no pass"):
        api.check(mlir, "module {}", "no-such-pass")


@pytest.mark.parametrize(
    ("plugin", "right", "wrong"),
    [("examples", "BitCount", "BitReverse"), ("tests/fixtures/release-0.1", "ctpop", "ctlz")],
    ids=["the example", "the first release's"],
)
def test_a_plugins_ops_are_generated_run_and_judged(tmp_path, mlir, plugin, right, wrong):
    run = [
        "run",
        "--plugin",
        ROOT / plugin / "math_ops.py",
        "--pipeline",
        "cse",
        "--profile",
        "cse",
        "--programs",
        24,
        "--seed",
        1,
        "--no-reduce",
    ]
    status, result = cli_json(*run, cwd=tmp_path)
    assert (status, result["inconclusive"]) == (0, {})
    faulty = wrapper(
        tmp_path, f"if any('cse' in arg for arg in args): real(lambda out: out.replace({right!r}, {wrong!r}))"
    )
    kinds = {finding["kind"] for finding in cli_json(*run, "--target", faulty, cwd=tmp_path)[1]["findings"]}
    assert kinds == {"miscompile", "oracle-mismatch"}


def dynamic_reports(target, count):
    cases = [Case(dynamic_program(seeded_bytes(index), target.major)) for index in range(count)]
    return Checker(target, ["dynamic"]).check(cases, ())


def test_runtime_defined_dialects_behave_as_predicted(any_mlir):
    reports = dynamic_reports(any_mlir, 32)
    assert [r for r in reports if r.findings or r.inconclusive or r.rejected] == []
    assert 5 < sum(report.changed for report in reports) < 30  # some verify, and some do not


@pytest.mark.parametrize(
    ("when", "says"),
    [
        ("True", "the verifier"),
        ("'--emit-bytecode' in args", "bytecode"),
        ("any('cse' in arg for arg in args)", "CSE"),
    ],
)
def test_two_definitions_that_share_an_identity_are_caught(tmp_path, when, says):
    fault = f"if {when} and not data.startswith(b'ML'): data = data.replace(b'.tt<', b'.t<')"
    with open_target(TargetSpec(wrapper(tmp_path, fault))) as target:
        found = [finding for report in dynamic_reports(target, 10) for finding in report.findings]
    assert any(says in finding.signature.text and finding.kind == "type-confusion" for finding in found)


def many_functions(count):
    return [Case(generate(seeded_bytes(i), "scalars", Limits(), functions=6).module) for i in range(count)]


def test_threading_changes_nothing(any_mlir):
    reports = Checker(any_mlir, ["threads"]).check(
        many_functions(10), any_mlir.resolve(parse_pipeline("func.func(cse)"))
    )
    assert [report.findings for report in reports] == [[]] * 10


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        ("real(lambda out: out.replace('main1', 'other'))", "other output with threading on"),
        ("real(said=lambda err: err + '<stdin>:1:1: remark: late\\n')", "other diagnostics"),
        ("os.abort()", "another outcome"),
    ],
)
def test_a_race_is_caught(tmp_path, fault, says):
    with open_target(
        TargetSpec(wrapper(tmp_path, f"if 'main' in text and '--mlir-disable-threading' not in args: {fault}"))
    ) as target:
        (report,) = Checker(target, ["threads"]).check(
            many_functions(1), target.resolve(parse_pipeline("func.func(cse)"))
        )
    assert ["a race" in finding.message and says in finding.message for finding in report.findings] == [True]


def test_contexts_that_leave_threads_behind_are_caught(tmp_path, mlir):
    package = tmp_path / "leaky"
    package.mkdir()
    (package / "passmanager.py").write_text("from mlir.passmanager import *")
    (package / "ir.py").write_text(
        "import sys, threading, time\nfrom mlir import ir\nfrom mlir.ir import MLIRError, Module\n"
        "def Context():\n"
        "    if 'churn' in sys.argv: threading.Thread(target=time.sleep, args=[60], daemon=True).start()\n"
        "    return ir.Context()\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path))
        with open_target(TargetSpec(f"python:{mlir.python}:leaky")) as target:
            report = report_on(target, str(programs("scalars", 1)[0].module), "cse", "threads")
    assert [finding.signature.text for finding in report.findings] == ["threads are left behind"]


def test_a_pass_that_varies_on_one_thread_is_not_called_a_race(mlir):
    types, arguments = ", ".join(["memref<i8>"] * 24), ", ".join(f"%m{i}: memref<i8>" for i in range(24))
    text = "func.func @f(%c: i1) {\ncf.cond_br %c, ^a, ^b\n"
    for arm in "ab":
        text += f"^{arm}:\n%{arm} = memref.alloc() : memref<i8>\n"
        text += f"cf.br ^join({', '.join([f'%{arm}'] * 24)} : {types})\n"
    text += f'^join({arguments}):\n"x.y"() : () -> ()\nreturn\n}}'
    (finding,) = report_on(mlir, text, "buffer-deallocation", "threads").findings
    assert (finding.kind, finding.signature.text) == ("nondeterminism", ON_ONE_THREAD)
