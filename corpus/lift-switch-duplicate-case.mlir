// pipeline: builtin.module(func.func(lift-cf-to-scf))
// kind: invalid-ir
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: v2 invalid-ir 'scf.index_switch' op has duplicate case value: _ | lift-cf-to-scf
// formerly: f223e5be
// The lifted scf.index_switch has a case value twice.
module {
  func.func @main(%arg0: i63) {
    cf.switch %arg0 : i63, [
      default: ^bb1,
      9223372036854775806: ^bb2,
      9223372036854775807: ^bb1
    ]
  ^bb1:  // 2 preds: ^bb0, ^bb0
    return
  ^bb2:  // pred: ^bb0
    return
  }
}
