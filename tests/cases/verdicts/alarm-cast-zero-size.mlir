// pipeline: builtin.module(func.func(canonicalize))
// expect: clean
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %m = memref.alloca(%n) : memref<?xi32>
  %four = memref.cast %m : memref<?xi32> to memref<4xi32>
  %size = memref.dim %four, %c0 : memref<4xi32>
  return %size : index
}
