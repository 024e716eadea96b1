// pipeline: builtin.module(func.func(affine-loop-unroll))
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main([0], -1) leaves arg0 = [0], not [-1]
// source: found by mlirfuzz
// matches: v2 miscompile | affine-loop-unroll | (empty loop)
// matches: v2 miscompile | affine-loop-unroll-jam | (empty loop)
// The cleanup loop starts at the trip count rounded down, which lies below a negative upper bound, so an empty loop runs.
func.func @main(%arg0: memref<index>, %arg1: index) {
  affine.for %arg2 = 0 to %arg1 {
    affine.store %arg1, %arg0[] : memref<index>
  }
  return
}
