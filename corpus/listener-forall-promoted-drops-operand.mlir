// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: silent-modification by the pattern ForallOpSingleOrZeroIterationDimsFolder
// bad: 22
// good: 19 20 21
// source: found by mlirfuzz
// matches: listener silent-modification by the pattern ForallOpSingleOrZeroIterationDimsFolder
// scf::promote leaves a result unreplaced, so erasing the loop changes its user's operand with no event.
module {
  func.func @main(%arg0: tensor<1x?xi32>, %arg1: tensor<1x1xi32>) -> (tensor<1x?xi32>, tensor<1x1xi32>) {
    %0:2 = scf.forall (%arg2) in (1) shared_outs(%arg3 = %arg0, %arg4 = %arg1) -> (tensor<1x?xi32>, tensor<1x1xi32>) {
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %arg4 into %arg3[0, %arg2] [1, 1] [1, 1] : tensor<1x1xi32> into tensor<1x?xi32>
      }
    }
    return %0#0, %0#1 : tensor<1x?xi32>, tensor<1x1xi32>
  }
}
