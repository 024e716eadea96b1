// pipeline: builtin.module(func.func(canonicalize))
// kind: crash miscompile
// bad: 19 20 21 22
// good: trunk
// source: found by mlirfuzz
// matches: v2 miscompile | canonicalize CmpFIntToFPConst | arith.cmpf <int-to-float
// matches: v2 corruption | canonicalize CmpFIntToFPConst | arith.cmpf <int-to-float
// formerly: ea3de145 97089b80
// The int-to-float compare pattern has no case for the predicates true and false.
module {
  func.func @main(%arg0: i16) -> i1 {
    %0 = arith.sitofp %arg0 : i16 to f32
    %cst = arith.constant 0xFF800000 : f32
    %1 = arith.cmpf false, %0, %cst : f32
    return %1 : i1
  }
}
