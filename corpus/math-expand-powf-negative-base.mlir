// pipeline: builtin.module(math-expand-ops)
// kind: miscompile
// bad: 22
// good:
// witness: main(-2.0, 4.0) = 16.0, not nan
// source: llvm/llvm-project#132202
// matches: v2 miscompile | math-expand-ops a pattern of math.powf | math.powf >math.exp >math.log
// matches: v2 miscompile | math-expand-ops a pattern of math.powf | math.powf
// The expansion is exp(y * log x), which is NaN for a negative base with a whole exponent.
func.func @main(%x: f32, %y: f32) -> f32 {
  %r = math.powf %x, %y : f32
  return %r : f32
}
