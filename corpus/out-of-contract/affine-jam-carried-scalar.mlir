// pipeline: builtin.module(func.func(affine-loop-unroll-jam{unroll-jam-factor=2}))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(10, 1) = 6, not 8
// source: no matching report found
// [contract: unroll-and-jam leaves legality to its caller] An iter_arg that is no known reduction is split into two chains and one is dropped.
func.func @main(%init: i32, %a: i32) -> i32 {
  %r = affine.for %i = 0 to 4 iter_args(%s = %init) -> (i32) {
    %t = arith.subi %s, %a : i32
    affine.yield %t : i32
  }
  return %r : i32
}
