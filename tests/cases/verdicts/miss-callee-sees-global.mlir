// pipeline: builtin.module(symbol-dce)
// expect: miscompile
memref.global @request : memref<i32> = dense<0>
func.func private @serve()
func.func @main(%x: i32) {
  %g = memref.get_global @request : memref<i32>
  memref.store %x, %g[] : memref<i32>
  func.call @serve() : () -> ()
  return
}
