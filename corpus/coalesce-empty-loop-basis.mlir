// pipeline: builtin.module(func.func(affine-loop-coalescing))
// kind: invalid-ir
// bad: 20 21 22 trunk
// good: 19
// source: found by mlirfuzz
// matches: v2 invalid-ir 'affine.delinearize_index' op no basis element may be statically non-positive | affine-loop-coalescing
// formerly: 998a4550
// Coalescing loops that are known to be empty builds a delinearization by zero.
module {
  func.func @main(%arg0: index) {
    scf.for %arg1 = %arg0 to %arg0 step %arg0 {
      scf.for %arg2 = %arg0 to %arg0 step %arg0 {
      }
    }
    return
  }
}
