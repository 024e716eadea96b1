// pipeline: builtin.module(func.func(fold-memref-alias-ops))
// kind: invalid-ir
// bad: 19 20 21 22 trunk
// good:
// source: found by mlirfuzz
// matches: v2 invalid-ir expected result type to be _ or a rank-reduced version. (mismatch of result layout) | fold-memref-alias-ops SubViewOfSubViewFolder
// matches: v2 invalid-ir expected result type to be _ or a rank-reduced version. (mismatch of result layout), but got _ | fold-memref-alias-ops SubViewOfSubViewFolder
// formerly: 81e9488d d4a0d10f
// Two subviews are folded into one that keeps a layout which its now constant offset contradicts.
module {
  func.func @main(%arg0: memref<1xindex, strided<[1], offset: 2>>, %arg1: memref<1xindex>) {
    %subview = memref.subview %arg0[0] [1] [1] : memref<1xindex, strided<[1], offset: 2>> to memref<1xindex, strided<[1], offset: 2>>
    %c0 = arith.constant 0 : index
    %subview_0 = memref.subview %subview[%c0] [1] [1] : memref<1xindex, strided<[1], offset: 2>> to memref<1xindex, strided<[1], offset: ?>>
    memref.copy %subview_0, %arg1 : memref<1xindex, strided<[1], offset: ?>> to memref<1xindex>
    return
  }
}
