// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: silent-move
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener silent-move of a constant by the greedy driver
// matches: listener silent-move of an op by the greedy driver
// The folder moves a constant to the top of its block with no event.
module {
  func.func @main(%arg0: i16) {
    %alloca = memref.alloca() : memref<1xi16>
    %c0 = arith.constant 0 : index
    memref.store %arg0, %alloca[%c0] : memref<1xi16>
    return
  }
}
