// pipeline: builtin.module(func.func(canonicalize))
// expect: clean
func.func @main(%d: i8) -> i8 {
  %top = arith.constant 127 : i8
  %one = arith.constant 1 : i8
  %p = arith.addi %top, %one overflow<nsw> : i8
  %q = arith.divsi %p, %d : i8
  return %q : i8
}
