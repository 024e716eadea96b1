func.func @main(%m: memref<4xi32>, %i: index, %x: i32) {
  %c4 = arith.constant 4 : index
  %inside = arith.cmpi ult, %i, %c4 : index
  memref.store %x, %m[%i] : memref<4xi32>
  return
}
