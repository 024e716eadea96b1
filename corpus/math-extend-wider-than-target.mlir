// pipeline: builtin.module(math-extend-to-supported-types)
// kind: invalid-ir
// bad: 20 21 22
// good:
// source: no report known
// matches: v2 invalid-ir 'arith.extf' op operand type _ and result type _ are cast incompatible | math-extend-to-supported-types ExtendToSupportedTypesRewritePattern
// A type that is wider than the target type is also "extended" to it.
func.func @main(%x: f128) -> f128 {
  %r = math.absf %x : f128
  return %r : f128
}
