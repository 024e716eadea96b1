// pipeline: builtin.module(symbol-dce)
// expect: miscompile
func.func @main(%x: f32) -> i1 {
  %limit = arith.constant 6.0 : f32
  %below = arith.cmpf olt, %x, %limit : f32
  return %below : i1
}
