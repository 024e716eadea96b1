// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: silent-modification
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener silent-modification by the pattern ReplaceIfYieldWithConditionOrValue
// The pattern replaces the uses of a result with no event.
module {
  func.func @main(%arg0: i1) -> i1 {
    %c0_i8 = arith.constant 0 : i8
    %c1_i8 = arith.constant 1 : i8
    %0 = scf.if %arg0 -> (i1) {
      %1 = arith.cmpi ugt, %c1_i8, %c0_i8 : i8
      scf.yield %1 : i1
    } else {
      scf.yield %arg0 : i1
    }
    return %0 : i1
  }
}
