// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: silent-modification
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener silent-modification of a branch by the greedy driver
// Region simplification edits the operands of a branch with no event.
module {
  func.func @main(%arg0: index) {
    cf.br ^bb1(%arg0 : index)
  ^bb1(%0: index):  // 2 preds: ^bb0, ^bb1
    cf.br ^bb1(%arg0 : index)
  }
}
