// pipeline: builtin.module(func.func(arith-int-range-narrowing{int-bitwidths-supported=8,16,32}))
// kind: miscompile
// bad: 20 21 22
// good:
// witness: main() = 32768, not 6
// source: found by mlirfuzz
// matches: v2 miscompile | arith-int-range-narrowing NarrowElementwise | signed-extremum
// matches: v2 miscompile | arith-int-range-narrowing NarrowElementwise | remainder
// matches: v2 miscompile | arith-int-range-narrowing NarrowElementwise | arith.floordivsi
// formerly: 233520ba 853053f8
// A signed maximum is narrowed to a type in which an operand turns negative.
module {
  func.func @main() -> i32 {
    %c6_i32 = arith.constant 6 : i32
    %0 = arith.maxsi %c6_i32, %c6_i32 : i32
    %c32768_i32 = arith.constant 32768 : i32
    %1 = arith.maxsi %0, %c32768_i32 : i32
    return %1 : i32
  }
}
