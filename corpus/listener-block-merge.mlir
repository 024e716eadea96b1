// pipeline: builtin.module(int-range-optimizations)
// kind: listener
// check: listener
// invariant: silent-modification of an op by the greedy driver
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener silent-modification of an op by the greedy driver
// Merging identical blocks edits an operand with no event.
module {
  func.func @main(%arg0: i64, %arg1: i64, %arg2: i1) -> i64 {
    cf.cond_br %arg2, ^bb1, ^bb2
  ^bb1:  // pred: ^bb0
    return %arg0 : i64
  ^bb2:  // pred: ^bb0
    return %arg1 : i64
  }
}
