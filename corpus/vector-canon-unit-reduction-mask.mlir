// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([[0]], [1], [[0]]) = [1], not [0]
// source: found by mlirfuzz
// matches: v2 miscompile | canonicalize ElideUnitDimsInMultiDimReduction | (mask region) vector.multi_reduction >vector.shape_cast
// matches: v2 miscompile | canonicalize ElideUnitDimsInMultiDimReduction | (mask region) vector.multi_reduction >vector.extract
// Where the mask is clear, the result is the source lane and not the accumulator.
module {
  func.func @main(%arg0: vector<1x1xi64>, %arg1: vector<1xi64>, %arg2: vector<1x1xi1>) -> vector<1xi64> {
    %0 = vector.mask %arg2 { vector.multi_reduction <add>, %arg0, %arg1 [0] : vector<1x1xi64> to vector<1xi64> } : vector<1x1xi1> -> vector<1xi64>
    return %0 : vector<1xi64>
  }
}
