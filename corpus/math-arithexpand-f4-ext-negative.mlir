// pipeline: builtin.module(func.func(arith-expand{include-f4e2m1=true}))
// kind: miscompile
// bad: 21
// good: 22
// witness: main(-7) = -0.5, not -3.0
// source: no report known
// matches: v2 miscompile | arith-expand F4E2M1ExtFOpConverter | (f4E2M1FN) arith.extf
// Extension from f4E2M1FN tests the magnitude with the sign bit still in it.
func.func @main(%x: i4) -> f32 {
  %t = arith.bitcast %x : i4 to f4E2M1FN
  %r = arith.extf %t : f4E2M1FN to f32
  return %r : f32
}
