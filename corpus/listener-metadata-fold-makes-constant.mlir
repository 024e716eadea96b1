// pipeline: builtin.module(func.func(expand-strided-metadata))
// kind: listener
// check: listener
// invariant: silent-insertion by the fold of memref.extract_strided_metadata
// bad: 20 21 22
// good: 19
// source: found by mlirfuzz
// matches: listener silent-insertion by the fold of memref.extract_strided_metadata
// The fold makes constants with a builder of its own.
module {
  func.func @main(%arg0: memref<1x1xindex, strided<[1, 8], offset: ?>>, %arg1: index) -> index {
    %cast = memref.cast %arg0 : memref<1x1xindex, strided<[1, 8], offset: ?>> to memref<1x1xindex, strided<[?, ?], offset: ?>>
    %subview = memref.subview %cast[%arg1, 0] [1, 1] [2, 2] : memref<1x1xindex, strided<[?, ?], offset: ?>> to memref<1x1xindex, strided<[?, ?], offset: ?>>
    %0 = memref.load %subview[%arg1, %arg1] : memref<1x1xindex, strided<[?, ?], offset: ?>>
    return %0 : index
  }
}
