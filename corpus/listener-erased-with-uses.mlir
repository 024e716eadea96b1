// pipeline: builtin.module(cse)
// kind: listener
// check: listener
// invariant: erased-with-uses
// bad: 22
// good: 19
// source: found by mlirfuzz
// matches: listener erased-with-uses by the cse driver
// eraseOp empties the reachable blocks of a region first, while an unreachable one still uses their values.
func.func @main(%a: i32) {
  %dead = scf.execute_region -> i32 {
    %twice = arith.addi %a, %a : i32
    scf.yield %twice : i32
  ^unreachable:
    scf.yield %twice : i32
  }
  return
}
