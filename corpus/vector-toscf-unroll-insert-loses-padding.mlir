// pipeline: builtin.module(func.func(convert-vector-to-scf{full-unroll=true}))
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main(1, [[[7, 7], [7, 7]]]) = [[[3, 4], [-1, -1]]], not [[[3, 4], [7, 7]]]
// source: no report known
// matches: v2 miscompile | convert-vector-to-scf UnrollTransferReadConversion | vector.insert vector.transfer_read
// An unrolled read whose only user is an insert writes rows straight into that destination, and skips the rows that should be padding.
memref.global "private" constant @g : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
func.func @main(%i: index, %d: vector<1x2x2xi32>) -> vector<1x2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %g = memref.get_global @g : memref<2x2xi32>
  %v = vector.transfer_read %g[%i, %c0], %pad {in_bounds = [false, true]} : memref<2x2xi32>, vector<2x2xi32>
  %r = vector.insert %v, %d[0] : vector<2x2xi32> into vector<1x2x2xi32>
  return %r : vector<1x2x2xi32>
}
