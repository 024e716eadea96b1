// pipeline: builtin.module(math-expand-ops)
// kind: miscompile
// bad: 22
// good:
// witness: main(-0.0) = -0.0, not 0.0
// source: found by mlirfuzz
// matches: v2 miscompile | math-expand-ops a pattern of math.sinh | math.sinh >math.exp
// The difference of two equal exponentials is +0.0.
module {
  func.func @main(%arg0: f32) -> f32 {
    %0 = math.sinh %arg0 : f32
    return %0 : f32
  }
}
