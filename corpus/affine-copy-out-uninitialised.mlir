// pipeline: builtin.module(func.func(affine-data-copy-generate))
// kind: miscompile
// bad: 21 22 trunk
// good:
// witness: main([0, 0], 1) leaves arg0 = [1, 0], not [1, poison]
// source: found by mlirfuzz
// matches: v2 miscompile | affine-data-copy-generate | (uninitialised)
// The copy-out covers all that the loop may write, and nothing is copied in, so cells that it did not write are lost.
#map = affine_map<()[s0] -> (s0 mod 3)>
func.func @main(%arg0: memref<2xindex>, %arg1: index) {
  %0 = affine.apply #map()[%arg1]
  affine.for %arg2 = 0 to %0 {
    affine.store %arg1, %arg0[%arg2] : memref<2xindex>
  }
  return
}
