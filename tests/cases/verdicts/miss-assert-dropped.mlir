// pipeline: builtin.module(symbol-dce)
// expect: not-clean
func.func @main(%m: memref<4xi32>, %i: index, %x: i32) {
  %c4 = arith.constant 4 : index
  %inside = arith.cmpi ult, %i, %c4 : index
  cf.assert %inside, "index out of range"
  memref.store %x, %m[%i] : memref<4xi32>
  return
}
