// pipeline: builtin.module(func.func(canonicalize))
// kind: crash
// bad: 19 20
// good: 21 22 trunk
// source: found by mlirfuzz
// matches: v2 corruption | canonicalize AffineForEmptyLoopFolder | affine.for
// formerly: 201c1933
// An affine.for that only yields its induction variable is replaced by that variable.
#map = affine_map<()[s0] -> (4)>
module {
  func.func @main(%arg0: index) -> index {
    %0 = affine.for %arg1 = 0 to #map()[%arg0] iter_args(%arg2 = %arg0) -> (index) {
      affine.yield %arg1 : index
    }
    return %0 : index
  }
}
