// pipeline: builtin.module(func.func(canonicalize))
// expect: clean
func.func @main(%m: memref<2xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %copy = bufferization.clone %m : memref<2xi32> to memref<2xi32>
  memref.store %x, %m[%c0] : memref<2xi32>
  %old = memref.load %copy[%c0] : memref<2xi32>
  memref.dealloc %copy : memref<2xi32>
  return %old : i32
}
