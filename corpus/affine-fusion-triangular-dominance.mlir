// pipeline: builtin.module(affine-loop-fusion)
// kind: invalid-ir
// bad: 19 20 21 22 trunk
// good:
// source: found by mlirfuzz
// matches: v2 invalid-ir operand #_ does not dominate this use | affine-loop-fusion | (varying bounds)
// Beside a nest whose inner bound is its outer induction variable, the output uses a value outside its loop.
#map = affine_map<(d0) -> (d0)>
func.func @main(%arg0: memref<2xindex>, %arg1: index) {
  affine.for %arg2 = 0 to 3 {
    affine.for %arg3 = 0 to #map(%arg2) {
      affine.store %arg1, %arg0[%arg3] : memref<2xindex>
    }
  }
  affine.for %arg2 = 0 to 0 {
  }
  return
}
