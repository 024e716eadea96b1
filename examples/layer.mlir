// A layer of a small network: matmul, bias, ReLU, and the sum of each row. Each sequence below is one step.
// RUN: mlir-opt %s --transform-interpreter=entry-point=tile --transform-interpreter=entry-point=fuse \
// RUN:   --transform-interpreter=entry-point=vectorize --one-shot-bufferize=bufferize-function-boundaries
#rows = affine_map<(i, j) -> (i, j)>
#bias = affine_map<(i, j) -> (j)>
module attributes {transform.with_named_sequence} {
  func.func @layer(%x: tensor<10x24xf32>, %w: tensor<24x14xf32>, %b: tensor<14xf32>) -> tensor<10xf32> {
    %zero = arith.constant 0.0 : f32
    %blank = tensor.empty() : tensor<10x14xf32>
    %zeros = linalg.fill ins(%zero : f32) outs(%blank : tensor<10x14xf32>) -> tensor<10x14xf32>
    %product = linalg.matmul ins(%x, %w : tensor<10x24xf32>, tensor<24x14xf32>)
        outs(%zeros : tensor<10x14xf32>) -> tensor<10x14xf32>
    %active = linalg.generic {indexing_maps = [#rows, #bias, #rows], iterator_types = ["parallel", "parallel"]}
        ins(%product, %b : tensor<10x14xf32>, tensor<14xf32>) outs(%blank : tensor<10x14xf32>) {
    ^bb0(%p: f32, %c: f32, %unused: f32):
      %biased = arith.addf %p, %c : f32
      %relu = arith.maximumf %biased, %zero : f32
      linalg.yield %relu : f32
    } -> tensor<10x14xf32>
    %start = arith.constant dense<0.0> : tensor<10xf32>
    %sums = linalg.reduce { arith.addf } ins(%active : tensor<10x14xf32>) outs(%start : tensor<10xf32>) dimensions = [1]
    return %sums : tensor<10xf32>
  }

  transform.named_sequence @tile(%root: !transform.any_op {transform.readonly}) {
    %sums = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_forall %sums tile_sizes [4, 0]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }

  transform.named_sequence @fuse(%root: !transform.any_op {transform.readonly}) {
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!transform.any_op) -> !transform.any_op
    %producers = transform.structured.match ops{["linalg.generic", "linalg.matmul", "linalg.fill"]} in %root
        : (!transform.any_op) -> !transform.any_op
    %fused, %same = transform.structured.fuse_into_containing_op %producers into %loop
        : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_dce to %function : !transform.any_op
    transform.yield
  }

  transform.named_sequence @vectorize(%root: !transform.any_op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %matmul vector_sizes [4, 14, 24] : !transform.any_op
    %others = transform.structured.match ops{["linalg.fill", "linalg.generic", "linalg.reduce"]} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %others vector_sizes [4, 14] : !transform.any_op
    %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %function {
      transform.apply_patterns.vector.lower_masked_transfers
    } : !transform.any_op
    transform.yield
  }
}
