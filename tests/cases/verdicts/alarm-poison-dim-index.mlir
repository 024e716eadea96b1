// pipeline: builtin.module(func.func(canonicalize))
// expect: clean
func.func @main(%m: memref<?x?xi32>, %k: index, %y: index) -> index {
  %sum = arith.addi %k, %y overflow<nuw> : index
  %axis = arith.subi %sum, %y : index
  %d = memref.dim %m, %axis : memref<?x?xi32>
  return %d : index
}
