from planted import Planted
from support import programs

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.generators.mutation.closed import closed_forms
from mlirfuzz.oracle.execution.differences import refines
from mlirfuzz.oracle.execution.reference import Reference
from mlirfuzz.oracle.ir import Module, parse


def test_a_closed_form_verifies_and_does_on_every_input_what_one_run_of_the_original_did(mlir):
    forms = []
    for program in programs("default", 40):
        text = str(program.module)
        forms += closed_forms(program.reference, 2, 5)
        assert str(program.module) == text
    assert len(forms) > 30
    for form, outcome in zip(forms, mlir.run([form.text for form in forms], ()), strict=True):
        assert outcome.status == "ok", outcome.diagnostics
        ((_, expected),) = form.reference.runs("main")
        for _, run in Reference(parse(outcome.text)).runs("main"):
            assert not run.stop and not run.calls
            assert refines(expected.results, run.results) and refines(run.results, expected.results)


def test_a_fault_in_a_closed_form_is_found_and_shows_alone(mlir):
    def subtract(module):
        for op in module.op.walk():
            op.name = op.name.replace("arith.addi", "arith.subi")

    checker = Checker(Planted(mlir, subtract))
    forms = [form for program in programs("scalars", 10) for form in closed_forms(program.reference, 1, 4)]
    cases = [Case(None, text=form.text, reference=form.reference) for form in forms]
    reports = checker.check(cases, mlir.resolve(parse_pipeline("canonicalize")))
    findings = [finding for report in reports for finding in report.findings]
    assert findings and all(checker.again(finding).kind == "miscompile" for finding in findings)


def test_a_program_is_well_formed_whenever_a_closed_form_is_printed_and_afterwards(monkeypatch):
    def checked_text(module):
        for block in module.op.blocks():
            assert all(arg.owner is block for arg in block.args)
            for op in block.ops:
                assert op.block is block and all(result.owner is op for result in op.results)
                assert all(op in operand.users for operand in op.operands)
        assert all(value in user.operands for value in module.op.values() for user in value.users)
        return text_of(module)

    text_of = Module.__str__
    monkeypatch.setattr(Module, "__str__", checked_text)
    for program in programs("scalars", 5, memref_arguments=0):
        before = str(program.module)
        assert closed_forms(program.reference, 2, 0)
        assert str(program.module) == before
