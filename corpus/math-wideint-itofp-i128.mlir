// pipeline: builtin.module(arith-emulate-wide-int{widest-int-supported=64})
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main() = 1.1805916207174113e+21, not 64.0
// source: found by mlirfuzz
// matches: v2 miscompile | arith-emulate-wide-int | arith.shli arith.sitofp
// matches: v2 miscompile | arith-emulate-wide-int | arith.shli arith.uitofp
// The high half of an i128 is not scaled by 2 to the 64.
module {
  func.func @main() -> f32 {
    %c64_i128 = arith.constant 64 : i128
    %0 = arith.shli %c64_i128, %c64_i128 : i128
    %1 = arith.sitofp %0 : i128 to f32
    return %1 : f32
  }
}
