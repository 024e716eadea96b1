// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 19 20 21 22
// good: trunk
// witness: main([[1], [2]]) = [[[1], [1]], [[2], [2]]], not [[[1], [2]], [[1], [2]]]
// source: found by mlirfuzz
// matches: v2 miscompile | canonicalize ShapeCastBroadcastFolder | vector.shape_cast <vector.broadcast >vector.broadcast
// The two become one broadcast whenever the source can be broadcast to the result, whichever dimensions that repeats.
func.func @main(%v: vector<2x1xi32>) -> vector<2x2x1xi32> {
  %b = vector.broadcast %v : vector<2x1xi32> to vector<2x2xi32>
  %r = vector.shape_cast %b : vector<2x2xi32> to vector<2x2x1xi32>
  return %r : vector<2x2x1xi32>
}
