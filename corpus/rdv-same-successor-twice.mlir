// pipeline: builtin.module(remove-dead-values)
// kind: invalid-ir
// bad: 20 21 22
// good: 19
// source: found by mlirfuzz
// matches: v2 invalid-ir a branch's operands do not fit its successor | remove-dead-values | (branches)
// matches: v2 invalid-ir null operand found | remove-dead-values | (branches)
// matches: v2 invalid-ir a branch's operands do not fit its successor | remove-dead-values | (cycle)
// matches: v2 invalid-ir a branch's operands do not fit its successor | remove-dead-values | (branches) arith.trunci
// matches: v2 invalid-ir a branch's operands do not fit its successor | remove-dead-values | (branches) affine.for
// formerly: 2fa05bb4 aa98f430 9971acca
// A dead block argument is dropped from only some of the edges that pass it.
module {
  func.func @main(%arg0: i32, %arg1: i32) {
    %0 = arith.cmpi sle, %arg1, %arg1 : i32
    cf.cond_br %0, ^bb1(%arg0 : i32), ^bb1(%arg1 : i32)
  ^bb1(%1: i32):  // 2 preds: ^bb0, ^bb0
    return
  }
}
