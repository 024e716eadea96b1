import pytest
from planted import Planted
from support import CORPUS, case_text, programs, report_on

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.passes.catalogue import CATALOGUE
from mlirfuzz.oracle.execution.differences import Promises
from mlirfuzz.oracle.execution.reference import THOROUGH, Reference
from mlirfuzz.oracle.execution.refinement import judge
from mlirfuzz.oracle.ir import Op
from mlirfuzz.oracle.models import contracts
from mlirfuzz.oracle.models.deallocation import deallocate


def freed(module):
    result = module.clone()
    for function in result.body.ops:
        deallocate(function)
    return result


def test_a_copy_becomes_the_owner_of_its_aliases(ir, mlir):
    text = case_text("copy-becomes-owner")
    blocks = freed(ir(text)).body.ops[0].regions[0].blocks
    holding = {
        name: [i for i, b in enumerate(blocks) for op in b.ops if op.name.endswith(name)]
        for name in ("clone", "dealloc")
    }
    assert holding == {"clone": [1, 5], "dealloc": [5, 7]}
    report = report_on(mlir, text, "buffer-deallocation", "buffers")
    assert (report.findings, report.inconclusive) == ([], [])


def test_a_third_copy_is_counted_and_on_request_reported(mlir):
    def third_copy(module):
        deallocate(module.body.ops[0])
        block = module.body.ops[0].regions[0].blocks[6]
        (arg,) = block.args
        copy = Op("bufferization.clone", [arg], [arg.type])
        block.ops[-1].set_operand(0, copy.result)
        block.insert(0, copy, Op("memref.dealloc", [arg]))
        last = block.successors[0]
        next(op for op in last.ops if op.name == "memref.dealloc").set_operand(0, last.args[0])

    target, text = Planted(mlir, third_copy), case_text("copy-becomes-owner")
    quiet = report_on(target, text, "buffer-deallocation")
    assert (quiet.findings, quiet.differences) == ([], ["an extra copy"])
    (finding,) = report_on(target, text, "buffer-deallocation", "buffers").findings
    assert finding.kind == "oracle-mismatch" and "an extra copy" in finding.message


@pytest.mark.parametrize("profile", ["buffers", "buffer-loops"])
def test_our_deallocation_is_safe_on_any_graph(mlir, profile):
    made = programs(profile, 150, rewrite=0, buffer_call=0)
    modules = [freed(program.module) for program in made]
    assert {outcome.status for outcome in mlir.run(list(map(str, modules)), ())} == {"ok"}
    for program, module in zip(made, modules, strict=True):
        assert not judge(program.reference, module, Promises(frees_everything=True)).mismatch


@pytest.mark.parametrize(
    "name",
    [
        *("legacy-critical-edge-clone", "legacy-dealloc-not-dominated", "legacy-two-returns"),
        *("legacy-use-in-dead-block", "legacy-use-in-later-block", "out-of-contract/hoist-out-of-cfg-loop"),
    ],
)
def test_our_deallocation_is_right_where_upstream_is_not(ir, mlir, name):
    module = ir((CORPUS / f"{name}.mlir").read_text())
    assert mlir.run_one(str(freed(module))).status == "ok"
    verdict = judge(Reference(module, THOROUGH._replace(inputs=20)), freed(module), Promises(frees_everything=True))
    assert verdict.compared and not verdict.mismatch


@pytest.mark.parametrize(
    ("name", "profile"), [("buffer-hoisting", "buffers"), ("buffer-loop-hoisting", "buffer-loops")]
)
def test_hoisting_equals_upstream(any_mlir, name, profile):
    cases = [Case(program.module) for program in programs(profile, 100, unreachable=0)]
    pipeline = tuple(CATALOGUE[name].variants())
    reports = Checker(any_mlir).check(cases, pipeline)
    assert [report.findings for report in reports if report.findings] == []
    assert sum(report.changed for report in reports) > 25
    idle = Checker(Planted(any_mlir, lambda module: None)).check(cases[:20], pipeline)
    assert [bool(report.findings) for report in idle] == [report.changed for report in reports[:20]]


def test_a_heap_fault_names_the_allocation_the_free_and_the_use(mlir):
    (finding,) = report_on(
        mlir, (CORPUS / "legacy-use-in-later-block.mlir").read_text(), "buffer-deallocation"
    ).findings
    assert finding.witness["heap"] == {
        "allocation": "memref.alloc (op 2 of ^bb0 in @main)",
        "free": "memref.dealloc (op 2 of ^bb1 in @main)",
        "use": "memref.load (op 3 of ^bb1 in @main)",
        "path": ["main ^bb0", "main ^bb1"],
    }


def test_a_missing_free_is_a_fault_only_after_a_deallocation_pass(mlir):
    idle, text = Planted(mlir, lambda module: None), case_text("copy-becomes-owner")
    assert report_on(idle, text, "promote-buffers-to-stack").findings == []
    assert [finding.kind for finding in report_on(idle, text, "buffer-deallocation-pipeline").findings] == ["leak"]


def test_a_result_must_not_alias_an_argument_after_the_ownership_pass(mlir):
    text = "func.func @f(%m: memref<i8>) -> memref<i8> { return %m : memref<i8> }"
    assert report_on(mlir, text, "ownership-based-buffer-deallocation").findings == []
    (finding,) = report_on(Planted(mlir, lambda module: None), text, "ownership-based-buffer-deallocation").findings
    assert "aliases an argument" in finding.message


@pytest.mark.parametrize(
    ("name", "pipeline", "term"),
    [
        ("hoist-out-of-cfg-loop", "buffer-hoisting", contracts.CYCLES),
        ("loop-hoist-leaves-dealloc", "buffer-loop-hoisting", contracts.FREES),
        ("legacy-buffer-stored-in-buffer", "buffer-deallocation", contracts.NESTED),
        ("legacy-clone-splits-alias", "buffer-deallocation", contracts.REWRITES),
    ],
)
def test_a_finding_says_which_term_of_the_contract_the_input_breaks(mlir, name, pipeline, term):
    (finding,) = report_on(mlir, (CORPUS / "out-of-contract" / f"{name}.mlir").read_text(), pipeline).findings
    assert finding.extra["contract"] == [term] and term in finding.message


@pytest.mark.parametrize("name", [name for name, entry in CATALOGUE.items() if entry.contract])
def test_generated_programs_keep_each_contract(name):
    entry = CATALOGUE[name]
    for program in programs(entry.profiles[0], 40, **entry.avoids):
        assert contracts.broken(program.module.op, entry.contract) == []
