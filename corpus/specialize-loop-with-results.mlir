// pipeline: builtin.module(func.func(scf-for-loop-specialization))
// kind: crash
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: v2 corruption | scf-for-loop-specialization | scf.for
// matches: v2 invalid-ir operand #_ does not dominate this use | scf-for-loop-specialization | scf.for
// formerly: 00b489f4
// The specialized loop is erased while its results are still in use.
#map = affine_map<()[s0] -> (2)>
module {
  func.func @main(%arg0: index) -> index {
    %0 = affine.min #map()[%arg0]
    %1 = scf.for %arg1 = %arg0 to %0 step %arg0 iter_args(%arg2 = %arg0) -> (index) {
      scf.yield %arg2 : index
    }
    return %1 : index
  }
}
