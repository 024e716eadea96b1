// pipeline: builtin.module(math-expand-ops)
// kind: miscompile
// bad: 22
// good:
// witness: main(1) = 23, not 22
// source: no report known
// matches: v2 miscompile | math-expand-ops a pattern of math.ctlz | math.ctlz
// The binary search halves the width with rounding down, so it misses bits when the width is not a power of two.
func.func @main(%x: i24) -> i24 {
  %r = math.ctlz %x : i24
  return %r : i24
}
