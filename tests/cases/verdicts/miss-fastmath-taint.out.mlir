func.func @main(%x: i32, %f: f32) -> (i32, f32) {
  %c1 = arith.constant 1 : i32
  %half = arith.shrui %x, %c1 : i32
  %twice = arith.addf %f, %f fastmath<fast> : f32
  return %half, %twice : i32, f32
}
