// pipeline: builtin.module(int-range-optimizations)
// kind: miscompile
// bad: 19
// good: 20 21 22
// witness: main(1) = 0, not 1
// source: found by mlirfuzz
// matches: v2 miscompile | int-range-optimizations MaterializeKnownConstantValues | arith.xori
// formerly: 821b3bdf
// The inferred range of an xor leaves out values that it can take.
module {
  func.func @main(%arg0: i64) -> i1 {
    %c1_i64 = arith.constant 1 : i64
    %0 = arith.xori %arg0, %c1_i64 : i64
    %1 = arith.cmpi uge, %0, %c1_i64 : i64
    return %1 : i1
  }
}
