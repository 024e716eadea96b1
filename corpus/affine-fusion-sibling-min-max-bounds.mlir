// pipeline: builtin.module(affine-loop-fusion)
// kind: crash
// bad: 19 22
// good:
// source: found by mlirfuzz
// matches: crash presburger::SimplexBase::addRow < presburger::Simplex::addInequality
// matches: v2 corruption | affine-loop-fusion | (varying bounds)
// Allocator-dependent; fusing siblings, of which one has a max and a min as its bounds, crashes in the simplex.
#map = affine_map<()[s0] -> (s0, 0)>
#map1 = affine_map<()[s0] -> (s0, 2)>
func.func @main(%arg0: memref<index>, %arg1: index, %arg2: index, %arg3: memref<index>) {
  affine.for %arg4 = max #map()[%arg2] to min #map1()[%arg1] {
    %0 = affine.load %arg3[] : memref<index>
    affine.store %0, %arg0[] : memref<index>
  }
  affine.for %arg4 = 0 to 1 {
    %0 = affine.load %arg3[] : memref<index>
  }
  return
}
