// pipeline: builtin.module(func.func(arith-expand{include-f4e2m1=true}))
// kind: miscompile
// bad: 21 22
// good:
// witness: main(2.875) = 4, not 5
// source: no report known
// matches: v2 miscompile | arith-expand | (f4E2M1FN) (rounding mode) arith.truncf
// Truncation to f4E2M1FN ignores the rounding mode of the op; 2.875 towards zero is 2.0, which is encoded as 4. The input has no native lowering.
func.func @main(%x: f32) -> i32 {
  %t = arith.truncf %x toward_zero : f32 to f4E2M1FN
  %b = arith.bitcast %t : f4E2M1FN to i4
  %r = arith.extui %b : i4 to i32
  return %r : i32
}
