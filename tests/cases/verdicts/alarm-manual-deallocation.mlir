// pipeline: builtin.module(ownership-based-buffer-deallocation)
// expect: clean
func.func @main(%x: i32) -> i32 {
  %m = memref.alloc() {bufferization.manual_deallocation} : memref<i32>
  memref.store %x, %m[] : memref<i32>
  %v = memref.load %m[] : memref<i32>
  return %v : i32
}
