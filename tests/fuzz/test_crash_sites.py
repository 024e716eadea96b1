"""What identifies a crash. The reports are made up, in the forms that LLVM, glibc and the sanitizers print."""

import pytest

from mlirfuzz.fuzz.checks import Case, verify
from mlirfuzz.fuzz.checks.case import Trial
from mlirfuzz.fuzz.checks.crashes import crash_site
from mlirfuzz.fuzz.targets.endings import HANG, crash

DRIVER = "mlir::detail::OpToOpPassAdaptor::run(mlir::Pass*)"
CAST = "opt: llvm/Support/Casting.h:566: decltype(auto) llvm::cast(From &) [To = A]: Assertion `isa<To>(Val)' failed."


def report(head, *frames):
    frames = ["llvm::sys::PrintStackTrace(llvm::raw_ostream&, int)", "gsignal", "abort", *frames, DRIVER, "main"]
    return f"{head}\nStack dump:\n" + "".join(f"{i}  opt 0x00005{i:03} {name} + 12\n" for i, name in enumerate(frames))


def site(text):
    return crash_site(crash(-6, text).diagnostics, lambda text: verify.generalize(text).text)


def sanitized(kind, guilty, depth):
    def stack(*top):
        frames = [*top, *["void mlir::detail::walk<A>(B) /src/Visitors.h:136:9"] * depth, f"{DRIVER} /src/Pass.cpp:5:7"]
        return "".join(f"    #{i} 0x55d0{i:04x} in {frame}\n" for i, frame in enumerate(frames))

    first = stack(
        "__asan_memcpy (/bin/opt+0x12)", "mlir::Value::getType() const /src/Value.h:1:2", f"{guilty} a.cpp:7:1"
    )
    return (
        f"==7==ERROR: AddressSanitizer: {kind} on address 0x50\n{first}\nfreed here:\n{stack('my::other() /b.cpp:2')}"
    )


@pytest.mark.parametrize(
    ("head", "inner"),
    [
        (CAST, "decltype(auto) llvm::cast<A, B>(B&)"),
        (
            "opt: SmallVector.h:293: T &llvm::SmallVector<T>::operator[](int): Assertion `idx < size()' failed.",
            "llvm::SmallVectorBase<long>::operator[](unsigned long)",
        ),
        (
            "/c++/12/optional:484: _Tp& std::_Optional<_Tp>::_M_get(): Assertion 'this->_M_is_engaged()' failed.",
            "std::__glibcxx_assert_fail(char const*, int)",
        ),
        (
            "opt: mlir/lib/IR/PatternMatch.cpp:160: void eraseOp(Op *): Assertion `op->use_empty()' failed.",
            "mlir::RewriterBase::eraseOp(mlir::Operation*)",
        ),
        (
            "no such kind\nUNREACHABLE executed at /src/mlir/lib/IR/Types.cpp:7!",
            "llvm::llvm_unreachable_internal(char*)",
        ),
    ],
)
def test_a_generic_assertion_is_identified_by_its_caller(head, inner):
    one, other = (
        site(report(head, inner, caller)) for caller in ("my::narrow(Op)", "(anonymous namespace)::Fold::run()")
    )
    assert one.name.startswith("my::narrow: ") and other.name.startswith("Fold::run: ") and not one.scattered
    assert site(report(head, "my::narrow(Op)", "my::anotherWayIn()")) == one


def test_a_generic_assertion_without_a_named_caller_does_not_identify_the_bug():
    assert site(report(CAST)).scattered


def test_an_assertion_of_a_passes_own_identifies_it_whoever_calls():
    head = "opt: /src/mlir/lib/Transforms/CSE.cpp:9: void simplify(llvm::ArrayRef<int>): Assertion `n > 2' failed."
    assert site(report(head, "my::a()")) == site(report(head, "my::b()")) == ("n > _", False)


@pytest.mark.parametrize("log", ["", "debug: visiting\n" * 9000])
@pytest.mark.parametrize("depth", [1, 2000])
def test_a_sanitizers_report_of_any_length_is_identified_by_its_error_and_guilty_frame(log, depth):
    text = log + sanitized("heap-use-after-free", "my::merge(mlir::Operation*)", depth)
    assert site(text) == ("my::merge: heap-use-after-free", False)
    assert "ERROR: AddressSanitizer" in "".join(crash(1, text).diagnostics.splitlines()[:5])


@pytest.mark.parametrize(
    "outcome", [HANG, crash(-11, report("", "mlir::detail::verifyInvariants()", "my::Op::verify()"))]
)
def test_a_death_under_no_pipeline_is_the_parsers_or_the_verifiers(mlir22, outcome):
    trial = Trial(Case(None, text="not even a program"), (), outcome)
    verify.check(mlir22, trial)
    (finding,) = trial.report.findings
    assert finding.message.startswith("the parser or the verifier ") and "pass" not in finding.message
