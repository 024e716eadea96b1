// pipeline: builtin.module(func.func(arith-expand{include-f8e8m0=true}))
// kind: miscompile
// bad: 21 22
// good:
// witness: main(0) = 5.87747175e-39, not 0.0
// source: no report known
// matches: v2 miscompile | arith-expand F8E8M0ExtFOpConverter | (f8E8M0FNU) arith.extf
// matches: v2 miscompile | arith-expand F8E8M0ExtFOpConverter | (f8E8M0FNU) arith.extf <arith.bitcast
// matches: v2 miscompile | arith-expand | (f8E4M3FN) (f8E8M0FNU) arith.scaling_extf
// matches: v2 miscompile | arith-expand | (f4E2M1FN) (f8E8M0FNU) arith.scaling_extf
// Extension from f8E8M0FNU shifts the exponent into place, so the smallest value, 2 to the -127, becomes zero.
func.func @main(%x: i8) -> f32 {
  %t = arith.bitcast %x : i8 to f8E8M0FNU
  %r = arith.extf %t : f8E8M0FNU to f32
  return %r : f32
}
