// pipeline: builtin.module(func.func(affine-loop-tile{tile-size=2}))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([0]) leaves arg0 = [36], not [26]
// source: found by mlirfuzz
// matches: v2 miscompile | affine-loop-tile
// matches: v2 miscompile | affine-loop-tile | (division)
// The legality test refuses only a distance that is a range below zero, so one that may have either sign gets through.
func.func @main(%m: memref<index>) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      %v = affine.load %m[] : memref<index>
      %w = arith.addi %v, %v : index
      %x = arith.addi %w, %j : index
      affine.store %x, %m[] : memref<index>
    }
  }
  return
}
