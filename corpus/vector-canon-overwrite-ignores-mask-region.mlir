// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 19 20 21 22
// good: trunk
// witness: main([1, 2], [3, 4], [true, false], 9) = 2, not 9
// source: no report known
// matches: v2 miscompile | canonicalize FoldWaw | (mask region) vector.transfer_write <vector.transfer_write
// A write is dropped as overwritten by a later write that is inside vector.mask.
func.func @main(%a: vector<2xi32>, %b: vector<2xi32>, %m: vector<2xi1>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %d = tensor.from_elements %x, %x : tensor<2xi32>
  %s = vector.transfer_write %a, %d[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<2xi32>
  %t = vector.mask %m { vector.transfer_write %b, %s[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<2xi32> } : vector<2xi1> -> tensor<2xi32>
  %r = tensor.extract %t[%c1] : tensor<2xi32>
  return %r : i32
}
