memref.global "private" @count : memref<i32> = dense<0>
func.func @next() -> i32 {
  %one = arith.constant 1 : i32
  %g = memref.get_global @count : memref<i32>
  %old = memref.load %g[] : memref<i32>
  %new = arith.addi %old, %one : i32
  return %new : i32
}
