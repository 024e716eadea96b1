// pipeline: builtin.module(eliminate-empty-tensors)
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([[0, 0, 0], [0, 0, 0], [0, 0, 0]], 2, 3) = [[0, 1, 0], [2, 0, 0], [1, 2, 0]], not [[0, 1, 0], [0, 1, 0], [0, 1, 0]]
// source: own
// matches: v2 miscompile | eliminate-empty-tensors | tensor.reshape
// The search for an empty tensor follows a reshape between equal dynamic types, so the replacement has the reshaped sizes.
func.func @main(%t: tensor<3x3xi32>, %n: index, %m: index) -> tensor<3x3xi32> {
  %e = tensor.empty(%n, %m) : tensor<?x?xi32>
  %f = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%e : tensor<?x?xi32>) {
  ^bb0(%o: i32):
    %j = linalg.index 1 : index
    %k = arith.index_cast %j : index to i32
    linalg.yield %k : i32
  } -> tensor<?x?xi32>
  %shape = tensor.from_elements %m, %n : tensor<2xindex>
  %s = tensor.reshape %f(%shape) : (tensor<?x?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %r = tensor.insert_slice %s into %t[0, 0] [%m, %n] [1, 1] : tensor<?x?xi32> into tensor<3x3xi32>
  return %r : tensor<3x3xi32>
}
