// pipeline: builtin.module(func.func(affine-loop-unroll{unroll-factor=2}))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(3) = (12, 81), not (30, 81)
// source: no matching report found
// matches: v2 miscompile | affine-loop-unroll | (shared initial value)
// The cleanup loop is rewired by value and not by operand position, so two iter_args with the same initial value both continue from the first result.
func.func @main(%a: i32) -> (i32, i32) {
  %r:2 = affine.for %i = 0 to 3 iter_args(%s = %a, %p = %a) -> (i32, i32) {
    %t = arith.addi %s, %a : i32
    %q = arith.muli %p, %a : i32
    affine.yield %t, %q : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}
