// pipeline: builtin.module(func.func(canonicalize))
// kind: invalid-ir
// bad: 19 20 21 22 trunk
// good:
// source: no report known
// matches: v2 invalid-ir 'vector.extract_strided_slice' op expected result type to be _ | canonicalize the fold of vector.extract_strided_slice
// matches: v2 miscompile | canonicalize the fold of vector.extract_strided_slice | <vector.insert_strided_slice
// A slice that lists only leading dimensions is taken from an inserted piece that does not cover the trailing ones.
func.func @main(%a: vector<2x2xi32>, %d: vector<3x3xi32>) -> vector<1x3xi32> {
  %p = "vector.insert_strided_slice"(%a, %d) <{offsets = [0, 0], strides = [1, 1]}> : (vector<2x2xi32>, vector<3x3xi32>) -> vector<3x3xi32>
  %r = "vector.extract_strided_slice"(%p) <{offsets = [1], sizes = [1], strides = [1]}> : (vector<3x3xi32>) -> vector<1x3xi32>
  return %r : vector<1x3xi32>
}
