// pipeline: builtin.module(math-expand-ops)
// kind: miscompile
// bad: 22
// good:
// witness: main(-0.0) = -0.0, not 0.0
// source: found by mlirfuzz
// matches: v2 miscompile | math-expand-ops a pattern of math.atanh | math.atanh >math.log
// The logarithm of 1 is +0.0, whichever zero led to it.
module {
  func.func @main(%arg0: f16) -> f16 {
    %0 = math.atanh %arg0 : f16
    return %0 : f16
  }
}
