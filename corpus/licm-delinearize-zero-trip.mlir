// pipeline: builtin.module(func.func(loop-invariant-code-motion))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(0) = nothing, not undefined behaviour (basis is not positive in affine.delinearize_index)
// source: found by mlirfuzz
// matches: v2 miscompile | loop-invariant-code-motion | (loop) affine.delinearize_index
// formerly: 4f4abfe3
// The op is undefined for a basis of zero, yet is hoisted out of a loop that never runs.
// With its result used, native code dies of SIGFPE after the pass.
module {
  func.func @main(%arg0: index) {
    %c4 = arith.constant 4 : index
    scf.for %arg1 = %arg0 to %arg0 step %c4 {
      %0:2 = affine.delinearize_index %arg0 into (%arg0, %arg0) : index, index
    }
    return
  }
}
