// pipeline: builtin.module(convert-vector-to-llvm)
// kind: listener
// check: listener
// invariant: invalid-after-rewrite by the pattern MaterializeTransferMask
// bad: 20 21 22
// good: 19
// source: found by mlirfuzz
// matches: listener invalid-after-rewrite by the pattern MaterializeTransferMask
// The pattern builds its ops inside the region of a vector.mask, which may hold only one.
module {
  func.func @main(%arg0: memref<1xbf16>, %arg1: vector<2xbf16>, %arg2: vector<2xi1>) {
    %c0 = arith.constant 0 : index
    vector.mask %arg2 { vector.transfer_write %arg1, %arg0[%c0] : vector<2xbf16>, memref<1xbf16> } : vector<2xi1>
    return
  }
}
