func.func @main(%m: memref<?xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?xi32>
  memref.store %x, %m[%c0] : memref<?xi32>
  scf.for %i = %c1 to %n step %c1 {
    memref.store %x, %m[%i] : memref<?xi32>
  }
  return
}
