// pipeline: builtin.module(flatten-memref)
// kind: miscompile
// bad: 21 22 trunk
// good:
// witness: main([[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], 2) = 0, not undefined behaviour (access out of bounds in memref.load)
// source: found by mlirfuzz
// matches: v2 miscompile | flatten-memref MemRefRewritePattern
// The flat view starts at the first element and runs forward, so it misses what a negative stride reaches.
func.func @main(%arg0: memref<4x4xi8>, %arg1: index) -> i8 {
  %c3 = arith.constant 3 : index
  %c-1 = arith.constant -1 : index
  %c1 = arith.constant 1 : index
  %subview = memref.subview %arg0[%c3, %c1] [%arg1, %c3] [%c-1, %c1] : memref<4x4xi8> to memref<?x?xi8, strided<[?, ?], offset: ?>>
  %0 = memref.load %subview[%c1, %arg1] : memref<?x?xi8, strided<[?, ?], offset: ?>>
  return %0 : i8
}
