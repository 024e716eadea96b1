// pipeline: builtin.module(func.func(affine-super-vectorize{virtual-vector-size=4}))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(5) = 5, not 0
// source: llvm/llvm-project#197081
// matches: v2 miscompile | affine-super-vectorize | (alias)
// The parallelism test pairs only accesses to the same SSA memref, so a recurrence through a cast of the buffer is vectorised.
memref.global "private" @g : memref<5xi32> = dense<0>
func.func @main(%a: i32) -> i32 {
  %m = memref.get_global @g : memref<5xi32>
  %w = memref.cast %m : memref<5xi32> to memref<?xi32>
  affine.store %a, %m[0] : memref<5xi32>
  affine.for %i = 0 to 4 {
    %v = affine.load %m[%i] : memref<5xi32>
    affine.store %v, %w[%i + 1] : memref<?xi32>
  }
  %r = affine.load %m[4] : memref<5xi32>
  return %r : i32
}
