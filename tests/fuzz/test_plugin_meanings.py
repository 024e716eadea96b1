import pytest
from support import cli

PROGRAM = """func.func @main(%a: i8) -> i8 {
  %dead = arith.constant 0 : i8
  %r = math.ctpop %a : i8
  return %r : i8
}"""


def check_with(tmp_path, meaning):
    (tmp_path / "plugin.py").write_text(f"from mlirfuzz.fuzz.api import *\n{meaning}\n")
    return cli("check", "-", "--pipeline", "cse", "--plugin", tmp_path / "plugin.py", stdin=PROGRAM)


@pytest.mark.parametrize(
    ("meaning", "says"),
    [
        ('computes("math.ctpop")(lambda op: lambda a: "three")', "returns 'three', a value of the wrong type"),
        ('computes("math.ctpop")(lambda op: lambda a: 200)', "an int from -128 to 127"),
        ('computes("math.ctpop")(lambda op: 3)', "not a function of the operands"),
        ('computes("math.ctpop")(lambda op: lambda a: a.upper())', "plugin.py:2: AttributeError"),
        ('executes("math.ctpop")(lambda machine, op, operands: 3)', "not a list of 1"),
        ('executes("math.ctpop")(lambda machine, op, operands: [1.0])', "returns 1.0, a value of the wrong type"),
    ],
)
def test_a_meaning_that_misbehaves_is_told_so(tmp_path, meaning, says):
    done = check_with(tmp_path, meaning)
    assert done.returncode == 2 and "math.ctpop" in done.stderr and says in done.stderr


def test_a_float_is_rounded_for_the_plugin(tmp_path):
    meaning = 'computes("math.sqrt")(lambda op: lambda a: abs(a) ** 0.5)'
    program = "func.func @main() -> f32 { %a = arith.constant 2.0 : f32  %r = math.sqrt %a : f32  return %r : f32 }"
    (tmp_path / "plugin.py").write_text(f"from mlirfuzz.fuzz.api import *\n{meaning}\n")
    done = cli("check", "-", "--pipeline", "canonicalize", "--plugin", tmp_path / "plugin.py", stdin=program)
    assert done.returncode == 0 and "0 inconclusive" in done.stdout
