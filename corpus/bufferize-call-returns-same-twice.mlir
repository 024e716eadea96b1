// pipeline: builtin.module(one-shot-bufferize{bufferize-function-boundaries})
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(1, 9) = (9, 1), not (9, 9)
// source: own
// matches: v2 miscompile | one-shot-bufferize | func.call
// Two results of a call that are the same new tensor are not known to alias, so a write to one shows in the other.
func.func private @twice(%v: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %t = tensor.from_elements %v, %v : tensor<2xi32>
  return %t, %t : tensor<2xi32>, tensor<2xi32>
}
func.func @main(%v: i32, %w: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %r:2 = func.call @twice(%v) : (i32) -> (tensor<2xi32>, tensor<2xi32>)
  %u = tensor.insert %w into %r#0[%c0] : tensor<2xi32>
  %x = tensor.extract %u[%c0] : tensor<2xi32>
  %y = tensor.extract %r#1[%c0] : tensor<2xi32>
  return %x, %y : i32, i32
}
