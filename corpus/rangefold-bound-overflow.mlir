// pipeline: builtin.module(func.func(scf-for-loop-range-folding))
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main(127, 5) = 127, not 5
// source: found by mlirfuzz
// matches: v2 miscompile | scf-for-loop-range-folding | (loop) sum
// formerly: a714244f
// An addend of the induction variable is pushed into the bounds, where it overflows.
module {
  func.func @main(%arg0: i8, %arg1: i8) -> i8 {
    %c0_i8 = arith.constant 0 : i8
    %0 = scf.for %arg2 = %c0_i8 to %arg0 step %arg0 iter_args(%arg3 = %arg1) -> (i8)  : i8 {
      %1 = arith.addi %arg2, %arg0 : i8
      scf.yield %1 : i8
    }
    return %0 : i8
  }
}
