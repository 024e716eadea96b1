// pipeline: builtin.module(wrap-emitc-func-in-class)
// kind: listener
// check: listener
// invariant: silent-move by the pattern WrapFuncInClass
// bad: 21 22
// good:
// source: found by mlirfuzz
// matches: listener silent-move by the pattern WrapFuncInClass
// The pattern moves the body of the function with takeBody.
module {
  emitc.func @main() {
    return
  }
}
