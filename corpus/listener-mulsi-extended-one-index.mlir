// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: invalid-after-rewrite by the pattern MulSIExtendedRHSOne
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener invalid-after-rewrite by the pattern MulSIExtendedRHSOne
// The pattern builds an extsi to index, which the erasure of dead code then hides.
module {
  func.func @main(%arg0: index) {
    %c1 = arith.constant 1 : index
    %low, %high = arith.mulsi_extended %arg0, %c1 : index
    %alloca = memref.alloca() : memref<1xindex>
    memref.store %high, %alloca[%arg0] : memref<1xindex>
    return
  }
}
