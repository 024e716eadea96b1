// pipeline: builtin.module(arith-emulate-wide-int{widest-int-supported=32})
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main(-2, 0) = -2, not -1
// source: no report known
// matches: v2 miscompile | arith-emulate-wide-int | arith.shrui
// The carry into the low half is the high half shifted left by width minus amount, which is poison for an amount of 0.
func.func @main(%x: i32, %n: i32) -> i32 {
  %a = arith.extsi %x : i32 to i64
  %s = arith.extui %n : i32 to i64
  %w = arith.shrui %a, %s : i64
  %r = arith.trunci %w : i64 to i32
  return %r : i32
}
