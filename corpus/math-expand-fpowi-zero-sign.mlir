// pipeline: builtin.module(math-expand-ops)
// kind: miscompile
// bad: 22
// good:
// witness: main(0.0) = inf, not -inf
// source: no report known
// matches: v2 miscompile | math-expand-ops a pattern of math.fpowi | math.fpowi
// For a negative constant power, the test for -0.0 is an ordinary comparison that +0.0 also passes.
func.func @main(%x: f32) -> f32 {
  %p = arith.constant -1 : i32
  %r = math.fpowi %x, %p : f32, i32
  return %r : f32
}
