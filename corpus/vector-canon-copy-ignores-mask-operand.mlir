// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 19 20 21 22
// good: trunk
// witness: main([0], 0) = [1], not [0]
// source: found by mlirfuzz
// matches: v2 miscompile | canonicalize the fold of vector.transfer_write | (mask operand) <vector.transfer_read
// A whole-tensor read that is written to another tensor folds to the source, although a transfer has a mask.
module {
  func.func @main(%arg0: vector<1xi1>, %arg1: index) -> tensor<1xindex> {
    %cst = arith.constant dense<0> : tensor<1xindex>
    %c0 = arith.constant 0 : index
    %0 = vector.transfer_read %cst[%c0], %arg1 {in_bounds = [true]} : tensor<1xindex>, vector<1xindex>
    %cst_0 = arith.constant dense<1> : tensor<1xindex>
    %1 = vector.transfer_write %0, %cst_0[%c0], %arg0 {in_bounds = [true]} : vector<1xindex>, tensor<1xindex>
    return %1 : tensor<1xindex>
  }
}
