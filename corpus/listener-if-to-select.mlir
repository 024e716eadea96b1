// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: silent-move by the pattern ConvertTrivialIfToSelect
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener silent-move by the pattern ConvertTrivialIfToSelect
// The pattern moves the regions of an scf.if with no event.
module {
  func.func @main(%arg0: index, %arg1: index, %arg2: i1, %arg3: i1, %arg4: index, %arg5: index, %arg6: index, %arg7: i1) -> index {
    %0 = scf.if %arg7 -> (index) {
      scf.yield %arg5 : index
    } else {
      %1 = ub.poison : index
      %2 = arith.select %arg3, %1, %arg6 : index
      scf.yield %2 : index
    }
    return %0 : index
  }
}
