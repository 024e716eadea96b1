// pipeline: builtin.module(func.func(arith-expand{include-f4e2m1=true}))
// kind: invalid-ir
// bad: 21 22
// good:
// source: no report known
// matches: v2 invalid-ir 'arith.extf' op operand type _ and result type _ are cast incompatible | arith-expand
// Truncation from f64 to f4E2M1FN first "extends" the operand to f32.
func.func @main(%x: f64) -> f4E2M1FN {
  %r = arith.truncf %x : f64 to f4E2M1FN
  return %r : f4E2M1FN
}
