// pipeline: builtin.module(remove-dead-values)
// kind: crash
// bad: 21 22
// good: 19 20
// source: found by mlirfuzz
// matches: v2 corruption | remove-dead-values | (uncalled function)
// matches: crash constantTripCount < PatternApplicator::matchAndRewrite
// formerly: e0c36a13
// The pass crashes in a private function that no other calls.
module {
  func.func private @recursive1(%arg0: i8) {
    %false = arith.constant false
    %0 = scf.if %false -> (i8) {
      func.call @recursive1(%arg0) : (i8) -> ()
      scf.yield %arg0 : i8
    } else {
      scf.yield %arg0 : i8
    }
    return
  }
}
