// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: erased-with-uses by the pattern ForallOpSingleOrZeroIterationDimsFolder
// bad: 22
// good: 19 20 21
// source: found by mlirfuzz
// matches: listener erased-with-uses by the pattern ForallOpSingleOrZeroIterationDimsFolder
// matches: v2 invalid-ir null operand found | canonicalize ForallOpSingleOrZeroIterationDimsFolder | scf.forall
// matches: v2 corruption | canonicalize ForallOpSingleOrZeroIterationDimsFolder | scf.forall
// scf::promote makes one replacement per parallel insert, not per result, and erases the loop all the same.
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
