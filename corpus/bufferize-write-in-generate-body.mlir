// pipeline: builtin.module(one-shot-bufferize{bufferize-function-boundaries})
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([1, 2, 3], 9) = [9, 1, 1], not [9, 9, 9]
// source: own
// matches: v2 miscompile | one-shot-bufferize | (tensor in a body) tensor.generate
// The body of a generate is not treated as repeating, so a write to an outer tensor carries over to the next element.
func.func @main(%t: tensor<3xi32>, %v: i32) -> tensor<3xi32> {
  %c0 = arith.constant 0 : index
  %g = tensor.generate {
  ^bb0(%i: index):
    %u = tensor.insert %v into %t[%i] : tensor<3xi32>
    %x = tensor.extract %u[%c0] : tensor<3xi32>
    tensor.yield %x : i32
  } : tensor<3xi32>
  return %g : tensor<3xi32>
}
