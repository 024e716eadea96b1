// pipeline: builtin.module(int-range-optimizations)
// kind: miscompile
// bad: 19 20
// good: 21 22
// witness: main(0, 0.0) = nothing, not diverges
// source: found by mlirfuzz
// matches: v2 miscompile | int-range-optimizations MaterializeKnownConstantValues | (cycle)
// formerly: ff51edfe
// An argument that is no integer keeps the arguments after it from being updated.
module {
  func.func @main(%arg0: i32, %arg1: f64) {
    %c1_i32 = arith.constant 1 : i32
    cf.br ^bb1(%c1_i32 : i32)
  ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb2
    cf.br ^bb2(%arg1 : f64)
  ^bb2(%1: f64):  // pred: ^bb1
    %2 = arith.cmpi sgt, %0, %arg0 : i32
    cf.cond_br %2, ^bb1(%arg0 : i32), ^bb3
  ^bb3:  // pred: ^bb2
    return
  }
}
