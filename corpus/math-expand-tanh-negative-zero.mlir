// pipeline: builtin.module(math-expand-ops)
// kind: miscompile
// bad: 22
// good:
// witness: main(-0.0) = -0.0, not 0.0
// source: no report known
// matches: v2 miscompile | math-expand-ops a pattern of math.tanh | math.tanh >math.exp
// The sign is taken from x < 0, which is false for -0.0.
func.func @main(%x: f32) -> f32 {
  %r = math.tanh %x : f32
  return %r : f32
}
