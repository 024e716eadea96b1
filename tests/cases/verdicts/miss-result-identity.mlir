// pipeline: builtin.module(symbol-dce)
// expect: not-clean
func.func @main(%m: memref<2xi32>) -> memref<2xi32> {
  %copy = memref.alloc() : memref<2xi32>
  memref.copy %m, %copy : memref<2xi32> to memref<2xi32>
  return %copy : memref<2xi32>
}
