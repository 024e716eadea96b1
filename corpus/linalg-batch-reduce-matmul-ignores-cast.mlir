// pipeline: builtin.module(func.func(linalg-generalize-named-ops))
// kind: miscompile
// bad: 20 21 22 trunk
// good:
// witness: main([[[-1]]]) = [[65025]], not [[1]]
// source: own
// matches: v2 miscompile | linalg-generalize-named-ops LinalgGeneralizationPattern | (conversion) linalg.batch_reduce_matmul
// The body of batch_reduce_matmul is always built with signed casts, whatever its cast attribute says. The right value is what batch_matmul and matmul give for the same attribute.
func.func @main(%a: tensor<1x1x1xi8>) -> tensor<1x1xi32> {
  %z = arith.constant dense<0> : tensor<1x1xi32>
  %r = linalg.batch_reduce_matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %a : tensor<1x1x1xi8>, tensor<1x1x1xi8>) outs(%z : tensor<1x1xi32>) -> tensor<1x1xi32>
  return %r : tensor<1x1xi32>
}
