// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([true, false], 9) = 9, not 2
// source: no report known
// matches: v2 miscompile | canonicalize the fold of vector.transfer_write | (mask region) <vector.transfer_read
// A whole-tensor read that is written to another tensor folds to the source although the write is inside vector.mask.
func.func @main(%m: vector<2xi1>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant 0 : i32
  %s = arith.constant dense<[1, 2]> : tensor<2xi32>
  %d = tensor.from_elements %x, %x : tensor<2xi32>
  %v = vector.transfer_read %s[%c0], %pad {in_bounds = [true]} : tensor<2xi32>, vector<2xi32>
  %t = vector.mask %m { vector.transfer_write %v, %d[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<2xi32> } : vector<2xi1> -> tensor<2xi32>
  %r = tensor.extract %t[%c1] : tensor<2xi32>
  return %r : i32
}
