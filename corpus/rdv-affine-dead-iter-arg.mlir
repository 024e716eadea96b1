// pipeline: builtin.module(remove-dead-values{canonicalize=false})
// kind: invalid-ir
// bad: 22
// good:
// source: found by mlirfuzz
// matches: v2 invalid-ir null operand found | remove-dead-values | affine.for
// matches: v2 invalid-ir null operand found | remove-dead-values | (external callee) affine.for call
// formerly: d4002bc3 38ae451e
// The value yielded for a dead result of an affine.for is erased, and the operand stays.
module {
  func.func @main(%arg0: index) -> index {
    %0 = affine.for %arg1 = 0 to 0 iter_args(%arg2 = %arg0) -> (index) {
      %c0 = arith.constant 0 : index
      affine.yield %c0 : index
    }
    return %0 : index
  }
}
