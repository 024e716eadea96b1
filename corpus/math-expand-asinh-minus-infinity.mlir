// pipeline: builtin.module(math-expand-ops)
// kind: miscompile
// bad: 22
// good:
// witness: main(-inf) = -inf, not nan
// source: no report known
// matches: v2 miscompile | math-expand-ops a pattern of math.asinh | math.asinh >math.log >math.sqrt
// The expansion is log(x + sqrt(x*x + 1)) for either sign, and the sum cancels for negative x.
func.func @main(%x: f32) -> f32 {
  %r = math.asinh %x : f32
  return %r : f32
}
