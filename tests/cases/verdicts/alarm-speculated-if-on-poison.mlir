// pipeline: builtin.module(func.func(loop-invariant-code-motion))
// expect: clean
module {
  func.func @main(%arg0: index, %arg1: index) {
    %0 = arith.addi %arg0, %arg0 overflow<nuw> : index
    scf.for %arg2 = %arg1 to %arg1 step %arg1 {
      %1 = arith.cmpi uge, %0, %arg0 : index
      scf.if %1 {
      }
    }
    return
  }
}
