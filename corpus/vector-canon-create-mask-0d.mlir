// pipeline: builtin.module(func.func(canonicalize))
// kind: crash
// bad: 19
// good: 20 21 22 trunk
// source: no report known
// matches: v2 corruption | canonicalize CreateMaskFolder | vector.create_mask
// Folding a constant 0-D create_mask reads a dimension that the type does not have.
func.func @main() -> vector<i1> {
  %n = arith.constant 5 : index
  %r = vector.create_mask %n : vector<i1>
  return %r : vector<i1>
}
