// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([47, 0, 0, 0]) at vscale 4 = 0, not 47
// source: found by mlirfuzz
// matches: v2 miscompile | canonicalize ElideSingleElementReduction | (scalable) vector.reduction >vector.extract
// A scalable vector of size [1] is taken for one lane.
module {
  func.func @main(%arg0: vector<[1]xi32>) -> i32 {
    %0 = vector.reduction <minui>, %arg0 : vector<[1]xi32> into i32
    return %0 : i32
  }
}
