// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(affine-loop-fusion{maximal}))'
// expect: clean
func.func @main(%x: i32, %t: memref<8xi32>, %u: memref<8xi32>, %out: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    affine.store %x, %t[%i] : memref<8xi32>
    affine.store %x, %u[%i] : memref<8xi32>
  }
  affine.for %j = 0 to 3 {
    %v = affine.load %t[%j] : memref<8xi32>
    affine.store %v, %out[%j] : memref<8xi32>
  }
  return
}
func.func @unrelated() {
  %m = memref.alloc() : memref<2xi8>
  memref.dealloc %m : memref<2xi8>
  return
}
