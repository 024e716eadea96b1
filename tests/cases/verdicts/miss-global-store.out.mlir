memref.global @level : memref<i32> = dense<0>
func.func @main(%x: i32) {
  return
}
