// pipeline: builtin.module(int-range-optimizations)
// kind: miscompile
// bad: 22
// good: 19 20 21
// witness: main(3, 0) = 3, not 0
// source: found by mlirfuzz
// matches: v2 miscompile | int-range-optimizations MaterializeKnownConstantValues | (empty loop) scf.parallel
// matches: v2 miscompile | int-range-optimizations MaterializeKnownConstantValues | scf.parallel
// formerly: bdedb48c
// The result of an scf.parallel gets no range from its initial value, so a user takes its other operand for all there is.
module {
  func.func @main(%arg0: index, %arg1: i1) -> index {
    %0 = scf.parallel (%arg2, %arg3) = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) init (%arg0) -> index {
      scf.reduce(%arg0 : index) {
      ^bb0(%arg4: index, %arg5: index):
        scf.reduce.return %arg4 : index
      }
    }
    %c0 = arith.constant 0 : index
    %1 = arith.select %arg1, %c0, %0 : index
    return %1 : index
  }
}
