// pipeline: builtin.module(func.func(lift-cf-to-scf))
// kind: invalid-ir
// bad: 19
// good: 20 21 22
// source: found by mlirfuzz
// matches: invalid-ir verify lift-cf-to-scf an affine op's operand is no valid dimension or symbol
// A loop of branches becomes a region, where an affine op's operand is no longer at the top level.
#map = affine_map<()[s0] -> (4)>
module {
  func.func @main(%arg0: i1, %arg1: index) {
    cf.cond_br %arg0, ^bb1, ^bb2
  ^bb1:  // pred: ^bb0
    return
  ^bb2:  // pred: ^bb0
    %0 = arith.minui %arg1, %arg1 : index
    affine.for %arg2 = 0 to #map()[%0] step 3 {
    }
    return
  }
}
