// pipeline: builtin.module(convert-vector-to-scf{target-rank=0},convert-vector-to-llvm)
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main(0) = 4, not 5
// source: own
// matches: v2 miscompile | convert-vector-to-llvm VectorTypeCastOpConversion | vector.type_cast
// vector.type_cast, which the first pass emits, is lowered as a plain pointer cast, although LLVM pads a row of three lanes to four.
memref.global "private" constant @g : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
func.func @main(%i: index) -> i32 {
  %pad = arith.constant -1 : i32
  %g = memref.get_global @g : memref<2x3xi32>
  %v = vector.transfer_read %g[%i, %i], %pad {in_bounds = [true, true]} : memref<2x3xi32>, vector<2x3xi32>
  %r = vector.extract %v[1, 0] : i32 from vector<2x3xi32>
  return %r : i32
}
