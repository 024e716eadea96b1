// pipeline: builtin.module(func.func(linalg-block-pack-matmul{block-factors=1,2,2 allow-padding=false}))
// kind: listener
// check: listener
// invariant: silent-insertion by the pattern BlockPackMatmul
// bad: 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener silent-insertion by the pattern BlockPackMatmul
// The test for full tiles builds the sizes of the loops with a builder of its own.
#map = affine_map<(d0, d1, d2) -> (d0, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d1, d2)>
#map2 = affine_map<(d0, d1, d2) -> (d0, d1)>
module {
  func.func @main(%arg0: tensor<1x?xi32>, %arg1: tensor<1x1xi32>) -> tensor<1x1xi32> {
    %0 = linalg.matmul indexing_maps = [#map, #map1, #map2] ins(%arg0, %arg0 : tensor<1x?xi32>, tensor<1x?xi32>) outs(%arg1 : tensor<1x1xi32>) -> tensor<1x1xi32>
    return %0 : tensor<1x1xi32>
  }
}
