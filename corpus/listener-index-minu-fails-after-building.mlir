// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: failure-but-changed by an unnamed pattern of index.minu
// bad: 20 21 22
// good: 19
// source: found by mlirfuzz
// matches: listener failure-but-changed by an unnamed pattern of index.minu
// The pattern builds an op of the two constants, and fails with it in place if it does not fold.
module {
  func.func @main(%arg0: index) -> index {
    %c-3506878486099673600 = arith.constant -3506878486099673600 : index
    %0 = index.minu %arg0, %c-3506878486099673600
    %c-580826440 = arith.constant -580826440 : index
    %1 = index.minu %0, %c-580826440
    return %1 : index
  }
}
