func.func @main(%m: memref<?x?xi32>) -> index {
  %axis = arith.constant 1 : index
  %rows = memref.dim %m, %axis : memref<?x?xi32>
  return %rows : index
}
