// pipeline: builtin.module(func.func(affine-loop-coalescing))
// kind: invalid-ir
// bad: 19 20 21 22 trunk
// good:
// source: found by mlirfuzz
// matches: v2 corruption | affine-loop-coalescing | affine.for
// matches: v2 invalid-ir 'affine.yield' op types mismatch between yield op and its parent | affine-loop-coalescing
// formerly: d82fef08
// Allocator-dependent; the inner affine.for is erased while the outer one still yields its result.
module {
  func.func @main(%arg0: index) -> index {
    %0 = affine.for %arg1 = 0 to %arg0 iter_args(%arg2 = %arg0) -> (index) {
      %1 = affine.for %arg3 = 0 to 1 iter_args(%arg4 = %arg0) -> (index) {
        affine.yield %arg4 : index
      }
      affine.yield %1 : index
    }
    return %0 : index
  }
}
