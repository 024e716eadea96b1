// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: silent-modification by the pattern FoldTensorCastOfOutputIntoForallOp
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener silent-modification by the pattern FoldTensorCastOfOutputIntoForallOp
// The pattern sets the destination of a parallel insert directly.
module {
  func.func @main(%arg0: tensor<?xi64>, %arg1: index, %arg2: tensor<1xi64>) -> tensor<?xi64> {
    %cast = tensor.cast %arg2 : tensor<1xi64> to tensor<?xi64>
    %0:2 = scf.forall (%arg3) in (%arg1) shared_outs(%arg4 = %cast, %arg5 = %arg0) -> (tensor<?xi64>, tensor<?xi64>) {
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %arg2 into %arg5[%arg3] [1] [1] : tensor<1xi64> into tensor<?xi64>
      }
    }
    return %0#1 : tensor<?xi64>
  }
}
