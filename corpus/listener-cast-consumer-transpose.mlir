// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: invalid-after-rewrite by the pattern FoldTensorCastConsumerOp
// bad: 21 22
// good:
// source: found by mlirfuzz
// matches: listener invalid-after-rewrite by the pattern FoldTensorCastConsumerOp
// The result of a transpose gains a static size that its input lacks.
module {
  func.func @main(%arg0: tensor<?xi32>, %arg1: tensor<?x1xi32>, %arg2: tensor<1x1xi32>) -> tensor<?x1xi32> {
    %broadcasted = linalg.broadcast ins(%arg0 : tensor<?xi32>) outs(%arg1 : tensor<?x1xi32>) dimensions = [1] 
    %cast = tensor.cast %arg2 : tensor<1x1xi32> to tensor<?x1xi32>
    %0 = linalg.elementwise kind=#linalg.elementwise_kind<add> ins(%broadcasted, %cast : tensor<?x1xi32>, tensor<?x1xi32>) outs(%arg1 : tensor<?x1xi32>) -> tensor<?x1xi32>
    return %0 : tensor<?x1xi32>
  }
}
