// pipeline: builtin.module(sccp)
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main(0, 2) = 2, not 0
// source: found by mlirfuzz
// matches: v2 miscompile | sccp | (loop) arith.xori
// matches: v2 miscompile | sccp | arith.xori
// matches: v2 miscompile | sccp | (loop) sum
// matches: v2 miscompile | sccp | sum
// matches: v2 miscompile | sccp | (public callee) sum
// formerly: 76fbc435 df45a538
// An op that folds to another value takes that value's first constant and is not visited again.
module {
  func.func @main(%arg0: i64, %arg1: i64) -> i64 {
    %c0_i64 = arith.constant 0 : i64
    %0 = scf.while (%arg2 = %c0_i64, %arg3 = %arg1) : (i64, i64) -> i64 {
      %3 = arith.cmpi sle, %arg2, %arg0 : i64
      scf.condition(%3) %arg2 : i64
    } do {
    ^bb0(%arg2: i64):
      %c3_i64 = arith.constant 3 : i64
      scf.yield %arg1, %c3_i64 : i64, i64
    }
    %1 = arith.xori %arg0, %0 : i64
    %2 = arith.xori %1, %arg0 : i64
    return %2 : i64
  }
}
