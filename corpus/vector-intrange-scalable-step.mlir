// pipeline: builtin.module(int-range-optimizations)
// kind: miscompile
// bad: 22
// good: 19 20 21
// witness: main(0) at vscale 2 = [0, 1], not [0, 0]
// source: found by mlirfuzz
// matches: v2 miscompile | int-range-optimizations MaterializeKnownConstantValues | vector.step
// A scalable step gets the range of its least size.
module {
  func.func @main(%arg0: i1) -> vector<[1]xindex> {
    %0 = vector.step : vector<[1]xindex>
    %cst = arith.constant dense<0> : vector<[1]xindex>
    %1 = arith.select %arg0, %cst, %0 : vector<[1]xindex>
    return %1 : vector<[1]xindex>
  }
}
