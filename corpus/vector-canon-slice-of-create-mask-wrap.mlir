// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 21 22 trunk
// good: 19 20
// witness: main(-9223372036854775808) = [0, 0], not [1, 1]
// source: no report known
// matches: v2 miscompile | canonicalize StridedSliceCreateMaskFolder | vector.extract_strided_slice <vector.create_mask >vector.create_mask
// The slice offset is subtracted from the mask bound, and a very negative bound wraps to a large one.
func.func @main(%n: index) -> vector<2xi1> {
  %m = vector.create_mask %n : vector<4xi1>
  %r = "vector.extract_strided_slice"(%m) <{offsets = [1], sizes = [2], strides = [1]}> : (vector<4xi1>) -> vector<2xi1>
  return %r : vector<2xi1>
}
