// pipeline: builtin.module(func.func(affine-loop-coalescing))
// kind: miscompile crash
// bad: 19 20 21 22 trunk
// good:
// witness: main(0) = 0, not 1
// source: found by mlirfuzz
// matches: v2 miscompile | affine-loop-coalescing | (empty loop) scf.for
// formerly: 9fd797c6
// Two empty loops have negative trip counts, whose product is positive.
module {
  func.func @main(%arg0: i8) -> i8 {
    %c1_i8 = arith.constant 1 : i8
    %0:3 = scf.for %arg1 = %c1_i8 to %arg0 step %c1_i8 iter_args(%arg2 = %c1_i8, %arg3 = %c1_i8, %arg4 = %arg0) -> (i8, i8, i8)  : i8 {
      %1:3 = scf.for %arg5 = %c1_i8 to %arg0 step %c1_i8 iter_args(%arg6 = %arg2, %arg7 = %arg3, %arg8 = %arg4) -> (i8, i8, i8)  : i8 {
        scf.yield %arg6, %c1_i8, %c1_i8 : i8, i8, i8
      }
      scf.yield %1#0, %1#1, %1#2 : i8, i8, i8
    }
    return %0#2 : i8
  }
}
