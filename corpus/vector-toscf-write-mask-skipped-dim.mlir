// pipeline: builtin.module(func.func(convert-vector-to-scf))
// kind: invalid-ir
// bad: 19 20 21 22
// good:
// source: no report known
// matches: v2 invalid-ir 'vector.transfer_write' op inferred mask type _ and mask operand type _ don't match | convert-vector-to-scf TransferWriteNonPermutationLowering
// For a write that skips a middle dimension, the mask gets its new unit dimension at the end.
func.func @main(%v: vector<2x3xi32>, %m: vector<2x3xi1>) -> i32 {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %b = memref.alloca() : memref<2x2x3xi32>
  memref.store %z, %b[%c0, %c0, %c0] : memref<2x2x3xi32>
  vector.transfer_write %v, %b[%c0, %c0, %c0], %m {in_bounds = [true, true], permutation_map = affine_map<(i, j, k) -> (i, k)>} : vector<2x3xi32>, memref<2x2x3xi32>
  %r = memref.load %b[%c0, %c0, %c0] : memref<2x2x3xi32>
  return %r : i32
}
