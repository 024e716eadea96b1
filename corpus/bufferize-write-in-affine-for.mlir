// pipeline: builtin.module(one-shot-bufferize{bufferize-function-boundaries})
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([1, 2, 3], 10) = 12, not 30
// source: own
// matches: v2 miscompile | one-shot-bufferize | affine.for
// A loop op with no bufferization interface is not treated as repeating, so a write to an outer tensor carries over.
func.func @main(%t: tensor<3xi32>, %v: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %r = affine.for %i = 0 to 3 iter_args(%s = %z) -> i32 {
    %u = tensor.insert %v into %t[%i] : tensor<3xi32>
    %x = tensor.extract %u[%c0] : tensor<3xi32>
    %n = arith.addi %s, %x : i32
    affine.yield %n : i32
  }
  return %r : i32
}
