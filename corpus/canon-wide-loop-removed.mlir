// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 19 20 21 22
// good: trunk
// witness: main(-260024064, [0]) leaves arg1 = [-260024064], not [0]
// source: found by mlirfuzz
// matches: v2 miscompile | canonicalize SimplifyTrivialLoops | (negative start) scf.for
// matches: v2 miscompile | canonicalize ParallelOpSingleOrZeroIterationDimsFolder | (negative start) scf.parallel
// formerly: cd9fa9ef
// The distance between the bounds overflows, so a loop that runs is taken for an empty one.
module {
  func.func @main(%arg0: index, %arg1: memref<1xindex>) {
    %c-9223372036854775808 = arith.constant -9223372036854775808 : index
    %c2305843009213693951 = arith.constant 2305843009213693951 : index
    scf.for %arg2 = %c-9223372036854775808 to %c2305843009213693951 step %c2305843009213693951 {
      %c0 = arith.constant 0 : index
      memref.store %arg0, %arg1[%c0] : memref<1xindex>
    }
    return
  }
}
