// pipeline: builtin.module(func.func(affine-data-copy-generate))
// kind: miscompile
// bad: 21 22 trunk
// good:
// witness: main([12], 0) = 0, not 12
// source: found by mlirfuzz
// matches: v2 miscompile | affine-data-copy-generate | (alias)
// A buffer and its cast get a fast buffer each, so a store to one is not seen through the other.
func.func @main(%arg0: memref<1xindex>, %arg1: index) -> index {
  %cast = memref.cast %arg0 : memref<1xindex> to memref<?xindex>
  affine.store %arg1, %arg0[0] : memref<1xindex>
  %0 = affine.load %cast[0] : memref<?xindex>
  return %0 : index
}
