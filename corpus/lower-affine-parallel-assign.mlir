// pipeline: builtin.module(func.func(lower-affine))
// kind: crash
// bad: 19 20 21 22
// good:
// source: llvm/llvm-project#64073
// matches: crash Failed to infer result type(s):
// matches: crash Failed to infer result type(s).
// A reduction kind with no neutral element gives a null attribute, from which a constant is built.
func.func @main(%a: i32) -> i32 {
  %r = affine.parallel (%i) = (0) to (2) reduce ("assign") -> (i32) {
    affine.yield %a : i32
  }
  return %r : i32
}
