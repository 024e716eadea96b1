// pipeline: builtin.module(func.func(canonicalize{top-down=false}))
// kind: hang crash
// bad: 19 20 21 22
// good: trunk
// source: found by mlirfuzz
// matches: v2 hang | canonicalize region simplification | vector.extract vector.transpose
// matches: v2 hang | canonicalize the fold of vector.extract | <vector.transpose
// matches: v2 hang | canonicalize ElideSingleElementReduction | vector.reduction
// The fold of an extract never gets past a transposition without dimensions. It allocates until time or memory runs out.
func.func @main(%v: vector<i32>) -> i32 {
  %t = vector.transpose %v, [] : vector<i32> to vector<i32>
  %r = vector.extract %t[] : i32 from vector<i32>
  return %r : i32
}
