// pipeline: builtin.module(func.func(canonicalize))
// kind: crash
// bad: 19 20 21 22
// good: trunk
// source: found by mlirfuzz
// matches: v2 corruption | canonicalize the fold of arith.addui_extended | <ub.poison
// formerly: 8498a5b0
// The fold takes a poison operand for an integer attribute.
module {
  func.func @main() -> i8 {
    %0 = ub.poison : i8
    %sum, %overflow = arith.addui_extended %0, %0 : i8, i1
    return %sum : i8
  }
}
