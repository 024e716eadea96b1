// pipeline: builtin.module(remove-dead-values)
// kind: invalid-ir
// bad: 20 21 22
// good: 19
// source: found by mlirfuzz
// matches: v2 corruption | remove-dead-values | (constant branch)
// formerly: 9d7c7614
// A block that a constant switch never takes loses a value that it still returns.
module {
  func.func @main(%arg0: i32, %arg1: i32) -> i32 {
    %c1_i32 = arith.constant 1 : i32
    cf.switch %c1_i32 : i32, [
      default: ^bb1,
      0: ^bb2(%arg0 : i32)
    ]
  ^bb1:  // pred: ^bb0
    return %arg1 : i32
  ^bb2(%0: i32):  // pred: ^bb0
    return %0 : i32
  }
}
