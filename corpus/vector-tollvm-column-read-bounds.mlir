// pipeline: builtin.module(convert-vector-to-llvm)
// kind: miscompile
// bad: 20 21 22
// good: 19
// witness: main(0) = [1, 3, 5], not [1, 3, -1]
// source: own
// matches: v2 miscompile | convert-vector-to-llvm MaterializeTransferMask
// The bounds mask of a 1-D transfer is built from the last memref dimension, whichever dimension the map walks.
memref.global "private" constant @g : memref<3x2xi32> = dense<[[1, 2], [3, 4], [5, 6]]>
func.func @main(%i: index) -> vector<3xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %g = memref.get_global @g : memref<3x2xi32>
  %r = vector.transfer_read %g[%i, %c0], %pad {in_bounds = [false], permutation_map = affine_map<(i, j) -> (i)>} : memref<3x2xi32>, vector<3xi32>
  return %r : vector<3xi32>
}
