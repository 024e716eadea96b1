// pipeline: builtin.module(func.func(arith-expand))
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main(0.0) = 0.0, not -0.0
// source: found by mlirfuzz
// matches: v2 miscompile | arith-expand MaximumMinimumFOpConverter | >arith.cmpf >arith.select
// formerly: 8ce18367 e51031ce
// The expansion compares the operands, which takes the two zeros for equal.
module {
  func.func @main(%arg0: f16) -> f16 {
    %cst = arith.constant -0.000000e+00 : f16
    %0 = arith.maximumf %arg0, %cst : f16
    return %0 : f16
  }
}
