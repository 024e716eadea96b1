// pipeline: builtin.module(func.func(fold-memref-alias-ops))
// kind: listener
// check: listener
// invariant: invalid-after-rewrite by the pattern SubViewOfSubViewFolder
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener invalid-after-rewrite by the pattern SubViewOfSubViewFolder
// The merged offset is static, and the pattern keeps a result type whose offset is not.
module {
  func.func @main(%arg0: memref<2xindex>, %arg1: index) {
    %c0 = arith.constant 0 : index
    %subview = memref.subview %arg0[1] [1] [1] : memref<2xindex> to memref<1xindex, strided<[1], offset: 1>>
    %c0_0 = arith.constant 0 : index
    %subview_1 = memref.subview %subview[%c0_0] [1] [1] : memref<1xindex, strided<[1], offset: 1>> to memref<1xindex, strided<[1], offset: ?>>
    memref.store %c0_0, %subview_1[%arg1] : memref<1xindex, strided<[1], offset: ?>>
    return
  }
}
