// pipeline: builtin.module(convert-vector-to-llvm)
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main([-3.0, 5.0], [true, false]) = -3.0, not -1.40129846e-45
// source: llvm/llvm-project#222275
// matches: v2 miscompile | convert-vector-to-llvm MaskedReductionOpConversion | (maximumf) vector.mask
// Masked-off lanes of a maximumf reduction are filled with the negative number nearest to zero, not with minus infinity.
func.func @main(%v: vector<2xf32>, %m: vector<2xi1>) -> f32 {
  %r = vector.mask %m { vector.reduction <maximumf>, %v : vector<2xf32> into f32 } : vector<2xi1> -> f32
  return %r : f32
}
