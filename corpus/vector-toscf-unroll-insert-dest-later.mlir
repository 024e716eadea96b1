// pipeline: builtin.module(func.func(convert-vector-to-scf{full-unroll=true}))
// kind: invalid-ir
// bad: 19 20 21 22
// good:
// source: no report known
// matches: v2 invalid-ir operand #_ does not dominate this use | convert-vector-to-scf UnrollTransferReadConversion | vector.transfer_read
// An unrolled read inserts into its user's destination at the place of the read, where that value is not yet defined.
memref.global "private" constant @g : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
func.func @main(%x: vector<2x2x2xi32>) -> vector<2x2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %g = memref.get_global @g : memref<2x2xi32>
  %v = vector.transfer_read %g[%c0, %c0], %pad {in_bounds = [true, true]} : memref<2x2xi32>, vector<2x2xi32>
  %d = arith.addi %x, %x : vector<2x2x2xi32>
  %r = vector.insert %v, %d[0] : vector<2x2xi32> into vector<2x2x2xi32>
  return %r : vector<2x2x2xi32>
}
