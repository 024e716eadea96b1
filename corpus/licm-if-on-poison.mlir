// pipeline: builtin.module(func.func(loop-invariant-code-motion))
// kind: miscompile
// bad: 20 21 22 trunk
// good: 19
// witness: main(-1, 4) = nothing, not undefined behaviour (branch on poison in scf.if)
// source: found by mlirfuzz
// matches: miscompile semantics loop-invariant-code-motion (loop) scf.if
// An scf.if is hoisted from a loop that never runs, although its condition can be poison.
module {
  func.func @main(%arg0: index, %arg1: index) {
    %0 = arith.addi %arg0, %arg0 overflow<nuw> : index
    scf.for %arg2 = %arg1 to %arg1 step %arg1 {
      %1 = arith.cmpi uge, %0, %arg0 : index
      scf.if %1 {
      }
    }
    return
  }
}
