// pipeline: builtin.module(func.func(canonicalize))
// kind: invalid-ir
// bad: 21 22 trunk
// good: 19 20
// source: no report known
// matches: v2 invalid-ir 'vector.extract' op mismatch between dynamic and static positions (kDynamic marker but no corresponding dynamic position) -- this can only happen due to an incorrect fold/rewrite | canonicalize FromElementsToShapeCast
// Elements extracted at dynamic positions are compared by their static markers, and the new extract has no index operand.
func.func @main(%v: vector<2x2xi32>, %i: index, %j: index) -> vector<2xi32> {
  %a = vector.extract %v[%i, 0] : i32 from vector<2x2xi32>
  %b = vector.extract %v[%j, 1] : i32 from vector<2x2xi32>
  %r = vector.from_elements %a, %b : vector<2xi32>
  return %r : vector<2xi32>
}
