func.func @main(%p: memref<i32>, %q: memref<i32>, %x: i32, %y: i32) -> i32 {
  memref.store %x, %p[] : memref<i32>
  memref.store %y, %q[] : memref<i32>
  return %x : i32
}
