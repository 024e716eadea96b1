// pipeline: builtin.module(func.func(linalg-specialize-generic-ops))
// kind: miscompile
// bad: 19 20 21 22
// good: trunk
// witness: main([[-1, 2], [3, 4]]) = [[65031, 518], [777, 22]], not [[7, 6], [9, 22]]
// source: llvm/llvm-project#174517
// matches: v2 miscompile | linalg-specialize-generic-ops LinalgSpecializationPattern | (unsigned cast) linalg.generic
// A contraction that zero-extends becomes a matmul with the default signed cast.
func.func @main(%a: tensor<2x2xi8>) -> tensor<2x2xi32> {
  %z = arith.constant dense<0> : tensor<2x2xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %a : tensor<2x2xi8>, tensor<2x2xi8>) outs(%z : tensor<2x2xi32>) {
  ^bb0(%x: i8, %y: i8, %o: i32):
    %u = arith.extui %x : i8 to i32
    %v = arith.extui %y : i8 to i32
    %p = arith.muli %u, %v : i32
    %s = arith.addi %o, %p : i32
    linalg.yield %s : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}
