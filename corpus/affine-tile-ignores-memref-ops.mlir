// pipeline: builtin.module(func.func(affine-loop-tile{tile-size=2}))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(1) = 443, not 371
// source: no matching report found
// matches: v2 miscompile | affine-loop-tile | (non-affine access)
// The legality test collects only affine loads and stores, so a recurrence through memref.load and memref.store is reordered.
func.func @main(%a: index) -> index {
  %m = memref.alloca() : memref<index>
  memref.store %a, %m[] : memref<index>
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 4 {
      %v = memref.load %m[] : memref<index>
      %w = arith.addi %v, %v : index
      %x = arith.addi %w, %j : index
      memref.store %x, %m[] : memref<index>
    }
  }
  %r = memref.load %m[] : memref<index>
  return %r : index
}
