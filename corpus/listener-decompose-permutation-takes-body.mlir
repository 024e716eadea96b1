// pipeline: builtin.module(func.func(linalg-specialize-generic-ops))
// kind: listener
// check: listener
// invariant: silent-move by the pattern DecomposeProjectedPermutation
// bad: 20 21 22
// good: 19
// source: found by mlirfuzz
// matches: listener silent-move by the pattern DecomposeProjectedPermutation
// The pattern moves the body of the op with takeBody.
#map = affine_map<(d0) -> ()>
#map1 = affine_map<(d0) -> (d0)>
module {
  func.func @main(%arg0: tensor<f32>, %arg1: tensor<1xf32>) -> tensor<1xf32> {
    %0 = linalg.generic {indexing_maps = [#map, #map1, #map1], iterator_types = ["parallel"]} ins(%arg0, %arg1 : tensor<f32>, tensor<1xf32>) outs(%arg1 : tensor<1xf32>) {
    ^bb0(%in: f32, %in_0: f32, %out: f32):
      linalg.yield %in_0 : f32
    } -> tensor<1xf32>
    return %0 : tensor<1xf32>
  }
}
