// pipeline: builtin.module(symbol-dce)
// expect: not-clean
func.func @main(%a: f32, %b: f32) -> f32 {
  %r = arith.addf %a, %b fastmath<contract> : f32
  return %r : f32
}
