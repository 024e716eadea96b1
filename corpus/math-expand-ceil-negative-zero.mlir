// pipeline: builtin.module(math-expand-ops)
// kind: miscompile
// bad: 22
// good:
// witness: main(-1.0011717677116394e-07) = -0.0, not 0.0
// source: found by mlirfuzz
// matches: v2 miscompile | math-expand-ops a pattern of math.ceil | math.ceil >math.copysign
// The truncated value is -0.0, and adding 0.0 to it loses the sign.
module {
  func.func @main(%arg0: bf16) -> bf16 {
    %0 = math.ceil %arg0 : bf16
    return %0 : bf16
  }
}
