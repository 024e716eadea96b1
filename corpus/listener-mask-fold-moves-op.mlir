// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: silent-move by the fold of vector.mask
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener silent-move by the fold of vector.mask
// The fold hoists the masked op with moveBefore.
module {
  func.func @main(%arg0: vector<1xi32>) -> vector<1x1xi32> {
    %cst = arith.constant dense<true> : vector<1x1xi1>
    %0 = vector.mask %cst { vector.outerproduct %arg0, %arg0 : vector<1xi32>, vector<1xi32> } : vector<1x1xi1> -> vector<1x1xi32>
    return %0 : vector<1x1xi32>
  }
}
