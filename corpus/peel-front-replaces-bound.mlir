// pipeline: builtin.module(func.func(scf-for-loop-peeling{peel-front=true}))
// kind: miscompile
// bad: 19 20 21
// good: 22
// witness: main(1, [[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]) = nothing, not undefined behaviour (loop step is not positive in scf.for)
// source: found by mlirfuzz
// matches: v2 miscompile | scf-for-loop-peeling+peel-front ForLoopPeelingPattern | (negative start) scf.for
// formerly: 368083c5
// Every use of the upper bound in the peeled loop gives way to the split point, not only the bound itself.
module {
  func.func @main(%arg0: index, %arg1: memref<4x4xindex>) {
    %c-1 = arith.constant -1 : index
    scf.for %arg2 = %c-1 to %arg0 step %arg0 {
      memref.store %arg0, %arg1[%arg0, %arg0] : memref<4x4xindex>
    }
    return
  }
}
