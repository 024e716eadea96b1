// pipeline: builtin.module(func.func(canonicalize{top-down=false}))
// kind: listener
// check: listener
// invariant: invalid-after-rewrite by the pattern FromElementsToShapeCast
// bad: 21 22
// good: 19 20
// source: found by mlirfuzz
// matches: listener invalid-after-rewrite by the pattern FromElementsToShapeCast
// The pattern takes a dynamic position for a static one, and builds an extract without its operand.
module {
  func.func @main(%arg0: index, %arg1: f32) -> vector<2xf32> {
    %0 = vector.broadcast %arg1 : f32 to vector<1x2xf32>
    %1 = vector.extract %0[%arg0, 0] : f32 from vector<1x2xf32>
    %2 = vector.extract %0[%arg0, 1] : f32 from vector<1x2xf32>
    %3 = vector.from_elements %1, %2 : vector<2xf32>
    return %3 : vector<2xf32>
  }
}
