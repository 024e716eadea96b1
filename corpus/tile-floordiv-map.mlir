// pipeline: builtin.module(transform-interpreter)
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main([1, 2, 3]) = [1, 1, 2, 2, 3, 3], not [1, 1, 2, 2, 2, 3]
// source: iree-org/iree#20824
// matches: v2 miscompile | transform-interpreter | (divided map) (tiling)
// matches: v2 invalid-ir | transform-interpreter | (divided map) (tiling)
// The tiled op applies floordiv to the index within the tile, which is wrong when a tile starts between multiples.
func.func @main(%a: tensor<3xi32>) -> tensor<6xi32> {
  %e = tensor.empty() : tensor<6xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<3xi32>) outs(%e : tensor<6xi32>) {
  ^bb0(%x: i32, %o: i32):
    linalg.yield %x : i32
  } -> tensor<6xi32>
  return %r : tensor<6xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %l = transform.structured.tile_using_for %op tile_sizes [3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
