// pipeline: builtin.module(transform-interpreter)
// kind: listener
// check: listener
// invariant: failure-but-changed by the pattern VectorizationPattern
// bad: 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener failure-but-changed by the pattern VectorizationPattern
// The sizes of the loops are built before a convolution turns out not to be supported.
module {
  func.func @main(%arg0: tensor<4x3x5xi64>, %arg1: tensor<3x4xi64>, %arg2: tensor<4x2x3xi64>) -> tensor<4x3x2xi64> {
    %c0_i64 = arith.constant 0 : i64
    %splat = tensor.splat %c0_i64 : tensor<4x3x2xi64>
    %0 = linalg.depthwise_conv_1d_ncw_cw {dilations = dense<1> : tensor<1xi64>, strides = dense<1> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<4x3x5xi64>, tensor<3x4xi64>) outs(%splat : tensor<4x3x2xi64>) -> tensor<4x3x2xi64>
    return %0 : tensor<4x3x2xi64>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%arg0: !transform.any_op {transform.readonly}) {
      %0 = transform.structured.match attributes {fuzz.target = 1 : i64} in %arg0 : (!transform.any_op) -> !transform.any_op
      %1 = transform.structured.split %0 after 1  {dimension = 2 : i64} : !transform.any_op
      %2 = transform.structured.match ops{["func.func"]} in %arg0 : (!transform.any_op) -> !transform.any_op
      %3 = transform.structured.vectorize_children_and_apply_patterns %2 : (!transform.any_op) -> !transform.any_op
      transform.yield 
    }
  }
}
