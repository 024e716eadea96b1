// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([1, 2], 9) = [9, 9, 1, 9, 2, 9], not [9, 1, 9, 2, 9, 9]
// source: own
// matches: v2 miscompile | canonicalize FoldInsertPadIntoFill | tensor.insert_slice <linalg.fill <tensor.pad >tensor.insert_slice
// Inserting a padded tensor into a fill adds the low padding to the offset without multiplying it by the stride.
func.func @main(%t: tensor<2xi32>, %v: i32) -> tensor<6xi32> {
  %e = tensor.empty() : tensor<6xi32>
  %f = linalg.fill ins(%v : i32) outs(%e : tensor<6xi32>) -> tensor<6xi32>
  %p = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %v : i32
  } : tensor<2xi32> to tensor<3xi32>
  %r = tensor.insert_slice %p into %f[0] [3] [2] : tensor<3xi32> into tensor<6xi32>
  return %r : tensor<6xi32>
}
