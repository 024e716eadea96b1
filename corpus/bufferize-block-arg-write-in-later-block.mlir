// pipeline: builtin.module(one-shot-bufferize)
// kind: miscompile
// bad: 19 20 21 22
// good: trunk
// witness: main(1, 9) = (9, 1), not (9, 9)
// source: own
// matches: v2 miscompile | one-shot-bufferize | (branches) scf.execute_region
// A write outside the block that defines a block argument is taken to come before it, though it is in a later block.
func.func @main(%a: i32, %v: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %r:2 = scf.execute_region -> (i32, i32) {
    %t = tensor.from_elements %a, %a : tensor<2xi32>
    cf.br ^first(%t : tensor<2xi32>)
  ^first(%p: tensor<2xi32>):
    cf.br ^second
  ^second:
    %u = tensor.insert %v into %p[%c0] : tensor<2xi32>
    %x = tensor.extract %u[%c0] : tensor<2xi32>
    %y = tensor.extract %p[%c0] : tensor<2xi32>
    scf.yield %x, %y : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}
