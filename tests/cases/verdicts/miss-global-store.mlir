// pipeline: builtin.module(symbol-dce)
// expect: miscompile
memref.global @level : memref<i32> = dense<0>
func.func @main(%x: i32) {
  %g = memref.get_global @level : memref<i32>
  memref.store %x, %g[] : memref<i32>
  return
}
