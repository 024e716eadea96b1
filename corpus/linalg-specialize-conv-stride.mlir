// pipeline: builtin.module(func.func(linalg-specialize-generic-ops))
// kind: miscompile
// bad: 22 trunk
// good: 19 20 21
// witness: main([1, 2, 3, 4, 5, 6], [1, 10]) = [21, 43, 65], not [21, 32, 43]
// source: own
// matches: v2 miscompile | linalg-specialize-generic-ops LinalgSpecializationPattern | (scaled map) linalg.generic
// A strided convolution becomes conv_1d, which has no stride.
func.func @main(%a: tensor<6xi32>, %w: tensor<2xi32>) -> tensor<3xi32> {
  %z = arith.constant dense<0> : tensor<3xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i * 2 + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a, %w : tensor<6xi32>, tensor<2xi32>) outs(%z : tensor<3xi32>) {
  ^bb0(%x: i32, %y: i32, %o: i32):
    %p = arith.muli %x, %y : i32
    %s = arith.addi %o, %p : i32
    linalg.yield %s : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}
