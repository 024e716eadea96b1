func.func @main(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %negative = arith.cmpi slt, %x, %zero : i32
  %r = scf.if %negative -> i32 {
    %minus = math.ctpop %x : i32
    scf.yield %minus : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}
