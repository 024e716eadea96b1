// pipeline: builtin.module(func.func(affine-expand-index-ops))
// kind: invalid-ir
// bad: 21 22 trunk
// good: 19 20
// source: found by mlirfuzz
// matches: v2 invalid-ir 'affine.for' op expected lower bound map to have at least one result | canonicalize the fold of affine.for
// In a loop that never runs, the fold of an inner loop leaves its lower bound with no result.
#map = affine_map<(d0) -> (d0, 0)>
func.func @main(%arg0: memref<index>, %arg1: index) {
  affine.for %arg2 = 0 to 0 {
    affine.for %arg3 = max #map(%arg2) to 0 {
      affine.store %arg1, %arg0[] : memref<index>
    }
  }
  return
}
