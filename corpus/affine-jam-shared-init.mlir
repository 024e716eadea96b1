// pipeline: builtin.module(func.func(affine-loop-unroll-jam))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(2, 45) = 47, not 45
// source: found by mlirfuzz
// matches: v2 miscompile | affine-loop-unroll-jam | (shared initial value)
// Two iter_args with the same initial value both continue from one result in the cleanup loop.
func.func @main(%arg0: index, %arg1: index) -> index {
  %0:2 = affine.for %arg2 = 0 to 5 iter_args(%arg3 = %arg0, %arg4 = %arg0) -> (index, index) {
    %1 = arith.ori %arg3, %arg1 : index
    %2 = arith.maxui %arg4, %arg1 : index
    affine.yield %1, %2 : index, index
  }
  return %0#0 : index
}
