// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 21 22
// good: trunk
// witness: main(4294967296) = 0, not poison
// source: found by mlirfuzz
// matches: v2 miscompile | canonicalize the fold of arith.trunci | (flags) <arith.trunci
// formerly: c1553691
// Two truncations fold into one that keeps the nsw of the second alone.
module {
  func.func @main(%arg0: i64) -> i16 {
    %0 = arith.trunci %arg0 : i64 to i32
    %1 = arith.trunci %0 overflow<nsw> : i32 to i16
    return %1 : i16
  }
}
