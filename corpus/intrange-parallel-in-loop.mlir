// pipeline: builtin.module(int-range-optimizations)
// kind: miscompile
// bad: 19 20 21
// good: 22
// witness: main(3, 1) = 3, not 0
// source: found by mlirfuzz
// matches: v2 miscompile | int-range-optimizations MaterializeKnownConstantValues | scf.parallel
// matches: v2 miscompile | int-range-optimizations MaterializeKnownConstantValues | (empty loop) scf.parallel
// matches: v2 miscompile | int-range-optimizations MaterializeKnownConstantValues | (long steps) scf.parallel
// formerly: bdedb48c ea2430ec 347d09c2 0d93183f
// Inside a loop, the result of an scf.parallel keeps the range that it had in the first round.
module {
  func.func @main(%arg0: index, %arg1: index) -> index {
    %c0 = arith.constant 0 : index
    %0 = scf.while (%arg2 = %arg1, %arg3 = %c0, %arg4 = %c0) : (index, index, index) -> index {
      %1 = arith.cmpi slt, %arg2, %arg0 : index
      scf.condition(%1) %arg4 : index
    } do {
    ^bb0(%arg2: index):
      %1:2 = scf.parallel (%arg3) = (%arg1) to (%arg1) step (%arg1) init (%arg2, %arg0) -> (index, index) {
        scf.reduce(%arg0, %arg0 : index, index) {
        ^bb0(%arg4: index, %arg5: index):
          scf.reduce.return %arg0 : index
        }, {
        ^bb0(%arg4: index, %arg5: index):
          scf.reduce.return %arg0 : index
        }
      }
      scf.yield %arg0, %1#0, %arg0 : index, index, index
    }
    return %0 : index
  }
}
