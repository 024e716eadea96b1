// pipeline: builtin.module(func.func(affine-super-vectorize{virtual-vector-size=4}))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(5) = 0, not 5
// source: llvm/llvm-project#196973
// matches: v2 miscompile | affine-super-vectorize | (strided subscript)
// A subscript counts as contiguous whenever one dimension varies with the loop, whatever its coefficient.
memref.global "private" @g : memref<8xi32> = dense<0>
func.func @main(%a: i32) -> i32 {
  %m = memref.get_global @g : memref<8xi32>
  affine.for %i = 0 to 4 {
    affine.store %a, %m[%i * 2] : memref<8xi32>
  }
  %r = affine.load %m[1] : memref<8xi32>
  return %r : i32
}
