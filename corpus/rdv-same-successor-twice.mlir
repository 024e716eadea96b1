// pipeline: builtin.module(remove-dead-values)
// kind: invalid-ir
// bad: 20 21 22
// good: 19
// source: found by mlirfuzz
// matches: invalid-ir verify remove-dead-values type mismatch for bb argument #_ of successor #_ arith.cmpi branch
// matches: invalid-ir verify remove-dead-values branch has _ operands for successor #_, but target block has _ arith.cmpi branch
// A dead block argument is dropped from only some of the edges that pass it.
module {
  func.func @main(%arg0: i32, %arg1: i32) {
    %0 = arith.cmpi sle, %arg1, %arg1 : i32
    cf.cond_br %0, ^bb1(%arg0 : i32), ^bb1(%arg1 : i32)
  ^bb1(%1: i32):  // 2 preds: ^bb0, ^bb0
    return
  }
}
