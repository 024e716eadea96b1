// pipeline: builtin.module(one-shot-bufferize{bufferize-function-boundaries})
// kind: miscompile
// bad: 19 20 21 22
// good: trunk
// witness: main([[1, 2], [3, 4]], 9) = ([[9, 9], [3, 4]], [[1, 2], [3, 4]]), not ([[9, 9], [-2069143808, 21927]], [[1, 2], [3, 4]])
// source: own
// matches: v2 miscompile | one-shot-bufferize | vector.transfer_write
// A vector write is taken to cover the tensor when only the leading sizes match, so the copy of the rest is omitted. The wrong elements are uninitialised memory and vary.
func.func @main(%t: tensor<2x2xi32>, %x: i32) -> (tensor<2x2xi32>, tensor<2x2xi32>) {
  %c0 = arith.constant 0 : index
  %v = vector.broadcast %x : i32 to vector<2xi32>
  %w = vector.transfer_write %v, %t[%c0, %c0] {in_bounds = [true]} : vector<2xi32>, tensor<2x2xi32>
  return %w, %t : tensor<2x2xi32>, tensor<2x2xi32>
}
