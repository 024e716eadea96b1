// pipeline: builtin.module(symbol-dce)
// expect: miscompile
func.func @main(%m: memref<?x?xi32>) -> index {
  %axis = arith.constant 0 : index
  %rows = memref.dim %m, %axis : memref<?x?xi32>
  return %rows : index
}
