// pipeline: builtin.module(func.func(lower-vector-mask))
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main([true, true], [true, false], [8, 9]) = [2, 9], not [2, 1]
// source: no report known
// matches: v2 miscompile | lower-vector-mask MaskedGatherOpPattern | vector.mask
// The mask of vector.mask replaces the gather's own mask instead of being combined with it.
memref.global "private" constant @g : memref<2xi32> = dense<[1, 2]>
func.func @main(%m: vector<2xi1>, %n: vector<2xi1>, %p: vector<2xi32>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %ix = arith.constant dense<[1, 0]> : vector<2xi32>
  %g = memref.get_global @g : memref<2xi32>
  %r = vector.mask %m { vector.gather %g[%c0] [%ix], %n, %p : memref<2xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32> } : vector<2xi1> -> vector<2xi32>
  return %r : vector<2xi32>
}
