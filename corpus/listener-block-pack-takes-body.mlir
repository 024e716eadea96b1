// pipeline: builtin.module(func.func(linalg-block-pack-matmul{block-factors=2,1,3}))
// kind: listener
// check: listener
// invariant: silent-move by the pattern BlockPackMatmul
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener silent-move by the pattern BlockPackMatmul
// linalg::pack moves the body of the op with takeBody.
module {
  func.func @main(%arg0: tensor<1x1xi16>) -> tensor<1x1xi16> {
    %0 = linalg.matmul ins(%arg0, %arg0 : tensor<1x1xi16>, tensor<1x1xi16>) outs(%arg0 : tensor<1x1xi16>) -> tensor<1x1xi16>
    return %0 : tensor<1x1xi16>
  }
}
