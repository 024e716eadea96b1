// pipeline: builtin.module(cse)
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([0], [1]) = 0, 1, not 1, 1
// source: found by mlirfuzz
// matches: v2 miscompile | cse | (mask region)
// An op inside vector.mask is replaced by its unmasked twin outside.
func.func @main(%m: vector<1xi1>, %v: vector<1xi32>) -> (i32, i32) {
  %all = vector.reduction <add>, %v : vector<1xi32> into i32
  %some = vector.mask %m { vector.reduction <add>, %v : vector<1xi32> into i32 } : vector<1xi1> -> i32
  return %some, %all : i32, i32
}
