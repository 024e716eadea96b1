// pipeline: builtin.module(func.func(linalg-specialize-generic-ops))
// kind: crash
// bad: 20 21 22
// good: 19 trunk
// source: llvm/llvm-project#122094
// matches: v2 corruption | linalg-specialize-generic-ops DecomposeProjectedPermutation | linalg.generic
// Unfolding a permuted operand casts every operand to a tensor type, a scalar too.
func.func @main(%a: tensor<2x2xi32>, %v: i32) -> tensor<2x2xi32> {
  %e = tensor.empty() : tensor<2x2xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> ()>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%a, %v : tensor<2x2xi32>, i32) outs(%e : tensor<2x2xi32>) {
  ^bb0(%x: i32, %y: i32, %o: i32):
    %s = arith.addi %x, %y : i32
    linalg.yield %s : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}
