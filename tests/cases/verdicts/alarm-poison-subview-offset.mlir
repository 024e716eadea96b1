// pipeline: builtin.module(func.func(canonicalize))
// expect: clean
func.func @main(%m: memref<8xi32>, %x: index, %y: index) {
  %sum = arith.addi %x, %y overflow<nsw> : index
  %at = arith.subi %sum, %y : index
  %v = memref.subview %m[%at] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1], offset: ?>>
  func.call @keep(%v) : (memref<2xi32, strided<[1], offset: ?>>) -> ()
  return
}
func.func private @keep(memref<2xi32, strided<[1], offset: ?>>)
