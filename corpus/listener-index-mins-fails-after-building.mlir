// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: failure-but-changed by an unnamed pattern of index.mins
// bad: 20 21 22
// good: 19
// source: found by mlirfuzz
// matches: listener failure-but-changed by an unnamed pattern of index.mins
// matches: listener failure-but-changed by an unnamed pattern of index.maxu
// matches: listener failure-but-changed by an unnamed pattern of index.maxs
// The pattern builds an op of the two constants, and fails with it in place if it does not fold.
module {
  func.func @main(%arg0: index) -> index {
    %c4294967295 = arith.constant 4294967295 : index
    %0 = index.mins %arg0, %c4294967295
    %c0 = arith.constant 0 : index
    %1 = index.mins %0, %c0
    return %1 : index
  }
}
