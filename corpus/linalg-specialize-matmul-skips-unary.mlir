// pipeline: builtin.module(func.func(linalg-specialize-generic-ops))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([[1.0, 2.0], [3.0, 4.0]]) = [[-7, -10], [-15, -22]], not [[7, 10], [15, 22]]
// source: llvm/llvm-project#197178
// matches: v2 miscompile | linalg-specialize-generic-ops LinalgSpecializationPattern | (unary op) linalg.generic
// The contraction matcher looks through any unary op as if it were a cast.
func.func @main(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %z = arith.constant dense<0.0> : tensor<2x2xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %a : tensor<2x2xf32>, tensor<2x2xf32>) outs(%z : tensor<2x2xf32>) {
  ^bb0(%x: f32, %y: f32, %o: f32):
    %n = arith.negf %x : f32
    %p = arith.mulf %n, %y : f32
    %s = arith.addf %o, %p : f32
    linalg.yield %s : f32
  } -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
