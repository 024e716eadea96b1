// pipeline: builtin.module(math-extend-to-supported-types)
// kind: miscompile
// bad: 21 22
// good:
// witness: main(1.1920928955078125e-07) = 0, not 1
// source: found by mlirfuzz
// matches: v2 miscompile | math-extend-to-supported-types ExtendToSupportedTypesRewritePattern | math.isnormal
// A subnormal f16 is normal once it is an f32.
module {
  func.func @main(%arg0: f16) -> i1 {
    %0 = math.isnormal %arg0 : f16
    return %0 : i1
  }
}
