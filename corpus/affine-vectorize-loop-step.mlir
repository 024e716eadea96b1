// pipeline: builtin.module(func.func(affine-super-vectorize{virtual-vector-size=4}))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(5) = 0, not 5
// source: llvm/llvm-project#225247
// matches: v2 miscompile | affine-super-vectorize | (long steps)
// The step of the loop is multiplied by the vector size, but the lanes still cover consecutive elements.
memref.global "private" @g : memref<8xi32> = dense<0>
func.func @main(%a: i32) -> i32 {
  %m = memref.get_global @g : memref<8xi32>
  affine.for %i = 0 to 8 step 2 {
    affine.store %a, %m[%i] : memref<8xi32>
  }
  %r = affine.load %m[1] : memref<8xi32>
  return %r : i32
}
