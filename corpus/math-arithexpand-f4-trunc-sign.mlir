// pipeline: builtin.module(func.func(arith-expand{include-f4e2m1=true}))
// kind: miscompile
// bad: 21 22
// good:
// witness: main(-0.375) = 9, not 1
// source: no report known
// matches: v2 miscompile | arith-expand | (f4E2M1FN) arith.truncf
// matches: v2 miscompile | arith-expand | (f4E2M1FN) (f8E8M0FNU) arith.scaling_truncf
// matches: v2 miscompile | arith-expand | (f4E2M1FN) arith.scaling_truncf
// Truncation to f4E2M1FN drops the sign of values below one half.
func.func @main(%x: f32) -> i32 {
  %t = arith.truncf %x : f32 to f4E2M1FN
  %b = arith.bitcast %t : f4E2M1FN to i4
  %r = arith.extui %b : i4 to i32
  return %r : i32
}
