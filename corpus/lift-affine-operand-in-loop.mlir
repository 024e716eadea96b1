// pipeline: builtin.module(func.func(lift-cf-to-scf))
// kind: invalid-ir
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: v2 invalid-ir an affine op's operand is no valid dimension or symbol | lift-cf-to-scf
// formerly: f5d602bb
// A loop of branches becomes a region, where an affine op's operand is no longer at the top level.
#set = affine_set<(d0)[s0] : (s0 == 0)>
module {
  func.func @main(%arg0: index, %arg1: i1) {
    cf.br ^bb1
  ^bb1:  // 2 preds: ^bb0, ^bb1
    %0 = scf.while : () -> index {
      scf.condition(%arg1) %arg0 : index
    } do {
    ^bb0(%arg2: index):
      scf.yield
    }
    affine.if #set(%0)[%0] {
    }
    cf.br ^bb1
  }
}
