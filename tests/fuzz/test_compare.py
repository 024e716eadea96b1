"""`mlirfuzz compare`."""

import pytest
from support import cli, cli_json


def function(signature, *body, name="f"):
    """The last line of `body` defines the result."""
    result = signature.rpartition("-> ")[2]
    return f"func.func @{name}{signature} {{\n" + "\n".join(body) + f"\nreturn %r : {result}\n}}\n"


@pytest.fixture
def compare(tmp_path, mlir):
    def run(source, result, *flags, command=cli_json):
        (tmp_path / "source.mlir").write_text(source)
        (tmp_path / "result.mlir").write_text(result)
        return command("compare", "source.mlir", "result.mlir", *flags, cwd=tmp_path)

    return run


def sum_but_for(type, a, b):
    return function(
        f"(%a: {type}, %b: {type}) -> {type}",
        f"%j = arith.constant {a} : {type}",
        f"%k = arith.constant {b} : {type}",
        f"%x = arith.cmpi eq, %a, %j : {type}",
        f"%y = arith.cmpi eq, %b, %k : {type}",
        "%c = arith.andi %x, %y : i1",
        f"%s = arith.addi %a, %b : {type}",
        f"%r = arith.select %c, %a, %s : {type}",
    )


def binary(op, type="i8", operands="%a, %b", name="f"):
    return function(f"(%a: {type}, %b: {type}) -> {type}", f"%r = arith.{op} {operands} : {type}", name=name)


@pytest.mark.parametrize(("type", "a", "b"), [("i8", -128, -128), ("i8", 77, -45), ("i64", 123456789, -987654)])
def test_a_difference_on_one_input_is_found(compare, type, a, b):
    code, result = compare(binary("addi", type), sum_but_for(type, a, b), "--time", 60)
    (finding,) = result["findings"]
    assert (code, finding["kind"], finding["needs_poison"]) == (1, "miscompile", False)
    assert (finding["witness"]["args"], finding["witness"]["actual"]) == ([a, b], [a])


@pytest.mark.parametrize(("type", "exhaustive"), [("i8", True), ("vector<2xi4>", True), ("i9", False), ("f16", False)])
def test_it_says_whether_every_input_was_tried(compare, type, exhaustive):
    op, flags = "addf" if type == "f16" else "addi", () if exhaustive else ("--time", 0.2)
    code, result = compare(binary(op, type, name="src"), binary(op, type, "%b, %a", name="tgt"), "--strict", *flags)
    assert (code, result["judged"], result["exhaustive"]) == (0, 1, exhaustive)
    assert not exhaustive or result["functions"][0]["agreed"] == 65536


def test_a_result_may_be_more_defined_but_not_less(compare):
    flagged = binary("addi", "i4", "%a, %b overflow<nsw>")
    assert compare(flagged, binary("addi", "i4"))[0] == 0
    assert compare(binary("addi", "i4"), flagged)[1]["findings"][0]["witness"]["actual"] == ["poison"]
    code, result = compare(binary("divui", "i4"), binary("divui", "i4", name="g"))
    assert (code, result["exhaustive"], result["functions"][0]["undefined"]) == (0, True, 16)


def test_a_rewrite_that_fails_only_on_poison_is_told_as_that(compare):
    signature = "(%a: i1, %b: i1) -> i1"
    source = function(signature, "%no = arith.constant false", "%r = arith.select %a, %b, %no : i1")
    code, result = compare(source, binary("andi", "i1"))
    (finding,) = result["findings"]
    assert (code, finding["needs_poison"], finding["witness"]["args"]) == (1, True, [0, "poison"])
    assert "No input without poison" in finding["message"]
    assert compare(source, binary("andi", "i1"), "--args", "0, poison")[1]["findings"][0]["needs_poison"]
    marked = source.replace("%b: i1", "%b: i1 {llvm.noundef}")
    assert compare(marked, binary("andi", "i1"))[0] == 0
    assert compare(source, marked)[1]["findings"][0]["witness"]["actual"] == "ub"


def test_the_guard_of_a_shift_is_not_dropped(compare):
    guarded = function(
        "(%a: i4, %b: i4) -> i4",
        "%width = arith.constant 4 : i4",
        "%fits = arith.cmpi ult, %b, %width : i4",
        "%s = arith.shli %a, %b : i4",
        "%r = arith.select %fits, %s, %a : i4",
    )
    assert compare(guarded, binary("shli", "i4"))[1]["findings"][0]["witness"]["actual"] == ["poison"]


@pytest.mark.parametrize(
    ("outside", "body"),
    [
        ("func.func private @g() -> i1", "%r = func.call @g() : () -> i1"),
        (
            'memref.global "private" @g : memref<i1> = dense<0>',
            "%g = memref.get_global @g : memref<i1>\n%r = memref.load %g[] : memref<i1>",
        ),
    ],
)
def test_a_function_that_depends_on_more_than_its_arguments_is_never_tried_in_full(compare, outside, body):
    source = f"{outside}\n{function('() -> i1', body)}"
    code, result = compare(source, source)
    assert (code, result["exhaustive"]) == (0, False)


def test_the_bits_of_two_nans_are_not_taken_for_equal(compare):
    bodies = (
        f"%n = arith.constant {bits} : f32\n%r = arith.bitcast %n : f32 to i32" for bits in ("0x7FC00000", "0xFFC00001")
    )
    code, result = compare(*(function("() -> i32", body) for body in bodies))
    assert (code, result["inconclusive"]) == (2, {"bits of a NaN": 1})


@pytest.mark.parametrize(
    ("result", "says"),
    [
        (binary("addi", "i4"), "another signature"),
        (function("(%a: i8, %b: i8) -> i8", "%r = spirv.SMod %a, %b : i8"), "unknown op spirv.SMod"),
        (binary("addi", "i8", "%a, %c"), "result.mlir:2"),
        (binary("addi") + "// -----\n" + binary("addi"), "has 1 chunk, and result.mlir has 2"),
        ("", "empty"),
    ],
)
def test_what_cannot_be_judged_exits_2(compare, result, says):
    done = compare(binary("addi"), result, command=cli)
    assert done.returncode == 2 and says in done.stderr


def test_each_function_gets_a_verdict(compare):
    source = binary("addi", "i2") + binary("subi", "i2", name="g") + binary("muli", "i2", name="h")
    rewritten = binary("addi", "i2", "%b, %a") + binary("subi", "i2", "%b, %a", name="g")
    code, result = compare(source, rewritten)
    assert (code, [each["witness"]["function"] for each in result["findings"]]) == (1, ["g"])
    assert [(each["judged"], each["exhaustive"]) for each in result["functions"]] == [(1, 1), (1, 0), (0, 0)]
    assert compare(source, rewritten, "--function", "f")[0] == 0


def test_dynamic_sizes_are_solved_for_a_rewrite(compare):
    def part(offset):
        return function(
            "(%a: tensor<?xi8>) -> tensor<2xi8>",
            "%c = tensor.cast %a : tensor<?xi8> to tensor<211xi8>",
            f"%r = tensor.extract_slice %c[{offset}] [2] [1] : tensor<211xi8> to tensor<2xi8>",
        )

    assert compare(part(1), part(2), "--time", "1s")[0] == 1
