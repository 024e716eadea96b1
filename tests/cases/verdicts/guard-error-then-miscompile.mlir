// pipeline: builtin.module(func.func(affine-data-copy-generate))
// expect: miscompile
func.func @main(%m: memref<64xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %m[%i mod symbol(%n)] : memref<64xi32>
  }
  return
}
