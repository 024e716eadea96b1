// pipeline: builtin.module(convert-arith-to-llvm)
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main(0.1) = 0.09999999403953552, not 0.10000000149011612
// source: own
// matches: v2 miscompile | convert-arith-to-llvm ConstrainedVectorConvertToLLVMPattern | (rounding mode)
// The rounding mode becomes the argument of a constrained intrinsic, which in LLVM only promises the current mode and does not set it.
func.func @main(%x: f64) -> f32 {
  %r = arith.truncf %x downward : f64 to f32
  return %r : f32
}
