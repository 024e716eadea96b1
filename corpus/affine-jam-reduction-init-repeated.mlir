// pipeline: builtin.module(func.func(affine-loop-unroll-jam{unroll-jam-factor=2}))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(10, 1) = 14, not 24
// source: no matching report found
// matches: v2 miscompile | affine-loop-unroll-jam | (carried values)
// Each jammed copy of a recognised reduction starts from the original initial value instead of the neutral element, so it is counted twice.
func.func @main(%init: i32, %a: i32) -> i32 {
  %r = affine.for %i = 0 to 4 iter_args(%s = %init) -> (i32) {
    %t = arith.addi %s, %a : i32
    affine.yield %t : i32
  }
  return %r : i32
}
