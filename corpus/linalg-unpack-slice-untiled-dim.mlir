// pipeline: builtin.module(func.func(canonicalize))
// kind: invalid-ir
// bad: 22
// good: trunk
// source: llvm/llvm-project#181840
// matches: v2 invalid-ir expected _ for the packed domain value, got _ | canonicalize a pattern of linalg.unpack
// A slice of an unpack is folded into its destination although it cuts a dimension that is not tiled.
func.func @main(%t: tensor<2x1x2xi32>) -> tensor<1x2xi32> {
  %e = tensor.empty() : tensor<2x2xi32>
  %u = linalg.unpack %t inner_dims_pos = [1] inner_tiles = [2] into %e : tensor<2x1x2xi32> -> tensor<2x2xi32>
  %r = tensor.extract_slice %u[0, 0] [1, 2] [1, 1] : tensor<2x2xi32> to tensor<1x2xi32>
  return %r : tensor<1x2xi32>
}
