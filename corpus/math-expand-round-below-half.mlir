// pipeline: builtin.module(math-expand-ops)
// kind: miscompile
// bad: 22
// good:
// witness: main(0.4999999701976776) = 0.0, not 1.0
// source: found by mlirfuzz
// matches: v2 miscompile | math-expand-ops a pattern of math.round | math.round >math.copysign
// matches: v2 miscompile | math-expand-ops a pattern of math.round | math.round
// Adding one half to the float just below it rounds up to 1.
module {
  func.func @main(%arg0: f32) -> f32 {
    %0 = math.round %arg0 : f32
    return %0 : f32
  }
}
