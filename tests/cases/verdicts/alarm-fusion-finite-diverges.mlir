// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(affine-loop-fusion{maximal}))'
// expect: clean
func.func @main(%x: i32, %out: memref<400xi32>) {
  %t = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 400 {
    affine.store %x, %t[0] : memref<1xi32>
  }
  affine.for %j = 0 to 400 {
    affine.for %k = 0 to 1 {
      %v = affine.load %t[0] : memref<1xi32>
      affine.store %v, %out[%j] : memref<400xi32>
    }
  }
  return
}
