// pipeline: builtin.module(func.func(scf-for-loop-range-folding))
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main(127) = 127, not poison
// source: found by mlirfuzz
// matches: v2 miscompile | scf-for-loop-range-folding | (flags) (loop) arith.muli
// matches: v2 miscompile | scf-for-loop-range-folding | (flags) (loop) sum
// formerly: 64d1227c 57889be7
// An op keeps its overflow flags when it is folded into the bounds of a loop that never runs it.
// Only poison shows it. Trunk folds a product only by a positive constant, but still clones a flagged sum.
module {
  func.func @main(%arg0: i8) -> i8 {
    %0 = scf.for %arg1 = %arg0 to %arg0 step %arg0 iter_args(%arg2 = %arg0) -> (i8)  : i8 {
      %1 = arith.muli %arg1, %arg0 overflow<nuw> : i8
      scf.yield %1 : i8
    }
    return %0 : i8
  }
}
