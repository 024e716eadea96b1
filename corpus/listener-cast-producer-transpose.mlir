// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: invalid-after-rewrite by the pattern FoldTensorCastProducerOp
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener invalid-after-rewrite by the pattern FoldTensorCastProducerOp
// One operand of a transpose gains a static size, and its verifier wants the same of the other.
module {
  func.func @main(%arg0: index, %arg1: tensor<?x?xindex>) -> tensor<?x?xindex> {
    %c0 = arith.constant 0 : index
    %0 = tensor.empty(%arg0, %c0) : tensor<?x?xindex>
    %transposed = linalg.transpose ins(%arg1 : tensor<?x?xindex>) outs(%0 : tensor<?x?xindex>) permutation = [1, 0] 
    return %transposed : tensor<?x?xindex>
  }
}
