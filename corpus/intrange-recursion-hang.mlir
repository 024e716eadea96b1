// pipeline: builtin.module(int-range-optimizations)
// kind: hang
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: v2 hang | int-range-optimizations | (recursion) call
// formerly: 2d6efdd7
// The range of a recursive argument grows by one at each round, and is never widened.
module {
  func.func @main() {
    %c4_i32 = arith.constant 4 : i32
    call @recursive2(%c4_i32) : (i32) -> ()
    return
  }
  func.func private @recursive2(%arg0: i32) {
    %c1_i32 = arith.constant 1 : i32
    %0 = arith.subi %arg0, %c1_i32 : i32
    call @recursive2(%0) : (i32) -> ()
    return
  }
}
