// pipeline: builtin.module(cse)
// kind: listener
// check: listener
// invariant: wrong-changed-flag
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener wrong-changed-flag by the cse driver
// In a graph region, CSE rewrites an operand and reports no change.
%a = "x.src"() : () -> i32
%u = arith.muli %1, %a : i32
%0 = arith.addi %a, %a : i32
%1 = arith.addi %a, %a : i32
"x.use"(%0, %1, %u) : (i32, i32, i32) -> ()
