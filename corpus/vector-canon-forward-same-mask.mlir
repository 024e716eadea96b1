// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 19 20
// good: 21 22 trunk
// witness: main([1, 2], [true, false]) = [1, -1], not [1, 2]
// source: no report known
// matches: v2 miscompile | canonicalize TransferReadAfterWriteToBroadcast | (mask operand) vector.transfer_read <vector.transfer_write >vector.broadcast >vector.transpose
// A written vector is forwarded to a read with the same mask, although masked-off lanes of the read are the padding.
func.func @main(%a: vector<2xi32>, %m: vector<2xi1>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %d = arith.constant dense<[8, 9]> : tensor<2xi32>
  %s = vector.transfer_write %a, %d[%c0], %m {in_bounds = [true]} : vector<2xi32>, tensor<2xi32>
  %r = vector.transfer_read %s[%c0], %pad, %m {in_bounds = [true]} : tensor<2xi32>, vector<2xi32>
  return %r : vector<2xi32>
}
