// pipeline: builtin.module(remove-dead-values)
// kind: crash
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: v2 corruption | remove-dead-values | scf.parallel
// matches: v2 invalid-ir 'scf.parallel' op expects the same number of induction variables: _ as bound and step values: _ | remove-dead-values
// matches: v2 corruption | remove-dead-values | (branches) scf.parallel
// formerly: 86019608
// The pass crashes on a reduction whose value it takes for dead.
module {
  func.func @main(%arg0: i32, %arg1: index, %arg2: index) -> i32 {
    %0 = scf.parallel (%arg3) = (%arg1) to (%arg2) step (%arg1) init (%arg0) -> i32 {
      %1 = scf.parallel (%arg4) = (%arg1) to (%arg2) step (%arg2) init (%arg2) -> index {
        %c0 = arith.constant 0 : index
        scf.reduce(%c0 : index) {
        ^bb0(%arg5: index, %arg6: index):
          scf.reduce.return %arg5 : index
        }
      }
      %2 = arith.index_cast %1 : index to i32
      scf.reduce(%2 : i32) {
      ^bb0(%arg4: i32, %arg5: i32):
        scf.reduce.return %arg4 : i32
      }
    }
    return %0 : i32
  }
}
