// pipeline: builtin.module(convert-math-to-funcs)
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main(2.0, true) = 0.5, not UB
// source: no report known
// matches: v2 miscompile | convert-math-to-funcs FPowIOpLowering | math.fpowi
// The generated loop shifts the power right by 1, which is poison for i1, and branches on it; natively it never ends.
func.func @main(%x: f32, %y: i1) -> f32 {
  %r = math.fpowi %x, %y : f32, i1
  return %r : f32
}
