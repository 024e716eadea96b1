// pipeline: builtin.module(bubble-down-memory-space-casts)
// expect: clean
func.func @main(%bytes: memref<64xi8, 1>, %n: index) -> memref<?xi8> {
  %c0 = arith.constant 0 : index
  %near = memref.memory_space_cast %bytes : memref<64xi8, 1> to memref<64xi8>
  %part = memref.view %near[%c0][%n] : memref<64xi8> to memref<?xi8>
  return %part : memref<?xi8>
}
