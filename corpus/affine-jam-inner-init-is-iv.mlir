// pipeline: builtin.module(func.func(affine-loop-unroll-jam))
// kind: invalid-ir
// bad: 19 20 21 22 trunk
// good:
// source: found by mlirfuzz
// matches: v2 invalid-ir operand #_ does not dominate this use | affine-loop-unroll-jam | (carried values)
// An inner loop carries the outer induction variable, and the jammed loop takes its copy before that is defined.
func.func @main(%arg0: index, %arg1: memref<index>) {
  affine.for %arg2 = 0 to 6 {
    %0:2 = affine.for %arg3 = 0 to 0 iter_args(%arg4 = %arg0, %arg5 = %arg2) -> (index, index) {
      affine.yield %arg4, %arg5 : index, index
    }
    affine.store %0#0, %arg1[] : memref<index>
  }
  return
}
