// pipeline: builtin.module(func.func(affine-loop-unroll{unroll-up-to-factor}))
// kind: crash
// bad: 19 20 21 22 trunk
// good:
// source: found by mlirfuzz
// matches: v2 corruption | affine-loop-unroll
// The factor is lowered to the trip count, which is zero.
func.func @main(%arg0: memref<index>, %arg1: index) {
  affine.for %arg2 = 0 to 0 {
    affine.store %arg1, %arg0[] : memref<index>
  }
  return
}
