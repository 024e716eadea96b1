// pipeline: builtin.module(func.func(lower-vector-mask))
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main([true, true], [true, false]) = [1, -1], not [1, 2]
// source: no report known
// matches: v2 miscompile | lower-vector-mask MaskedTransferReadOpPattern | vector.mask
// matches: v2 miscompile | lower-vector-mask MaskedTransferWriteOpPattern | vector.mask
// The mask of vector.mask replaces the transfer's own mask instead of being combined with it.
memref.global "private" constant @g : memref<2xi32> = dense<[1, 2]>
func.func @main(%m: vector<2xi1>, %n: vector<2xi1>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %g = memref.get_global @g : memref<2xi32>
  %r = vector.mask %m { vector.transfer_read %g[%c0], %pad, %n {in_bounds = [true]} : memref<2xi32>, vector<2xi32> } : vector<2xi1> -> vector<2xi32>
  return %r : vector<2xi32>
}
