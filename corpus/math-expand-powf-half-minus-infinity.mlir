// pipeline: builtin.module(math-expand-ops)
// kind: miscompile
// bad: 22
// good:
// witness: main(-inf) = inf, not nan
// source: no report known
// matches: v2 miscompile | math-expand-ops a pattern of math.powf | math.powf >math.sqrt
// A power of one half becomes sqrt, which differs from pow at minus infinity and -0.0.
func.func @main(%x: f32) -> f32 {
  %h = arith.constant 0.5 : f32
  %r = math.powf %x, %h : f32
  return %r : f32
}
