// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 19
// good: 20 21 22 trunk
// witness: main() = 0.0, not nan
// source: found by mlirfuzz
// matches: v2 miscompile | canonicalize the fold of arith.maxnumf | <nan
// formerly: ac71703c
// The fold gives NaN where the other operand is the result.
module {
  func.func @main() -> f64 {
    %cst = arith.constant 0x7FF8000000000000 : f64
    %cst_0 = arith.constant 0.000000e+00 : f64
    %0 = arith.maxnumf %cst, %cst_0 : f64
    return %0 : f64
  }
}
