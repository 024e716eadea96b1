// pipeline: builtin.module(symbol-dce)
// expect: miscompile
func.func @main(%p: memref<i32>, %q: memref<i32>, %x: i32, %y: i32) -> i32 {
  memref.store %x, %p[] : memref<i32>
  memref.store %y, %q[] : memref<i32>
  %v = memref.load %p[] : memref<i32>
  return %v : i32
}
