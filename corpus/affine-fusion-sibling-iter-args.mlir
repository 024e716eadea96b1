// pipeline: builtin.module(func.func(affine-loop-fusion{mode=sibling}))
// kind: crash
// bad: 19 20 21 22 trunk
// good:
// source: no matching report found
// matches: v2 corruption | affine-loop-fusion | (carried values)
// matches: v2 invalid-ir type of return operand _ _ doesn't match function result type _ in function _ | affine-loop-fusion
// matches: v2 corruption | affine-loop-fusion | (shared initial value)
// Sibling fusion, unlike producer fusion, does not skip loops with results; inferred cause: the sibling is erased while its result is in use.
memref.global "private" @g : memref<4xi32> = dense<[11, 12, 13, 14]>
func.func private @two(%m: memref<4xi32>, %a: i32) -> (i32, i32) {
  %s = affine.for %i = 0 to 4 iter_args(%x = %a) -> (i32) {
    %v = affine.load %m[%i] : memref<4xi32>
    %y = arith.addi %x, %v : i32
    affine.yield %y : i32
  }
  %p = affine.for %i = 0 to 4 iter_args(%x = %a) -> (i32) {
    %v = affine.load %m[%i] : memref<4xi32>
    %y = arith.muli %x, %v : i32
    affine.yield %y : i32
  }
  return %s, %p : i32, i32
}
func.func @main(%a: i32) -> (i32, i32) {
  %m = memref.get_global @g : memref<4xi32>
  %r:2 = call @two(%m, %a) : (memref<4xi32>, i32) -> (i32, i32)
  return %r#0, %r#1 : i32, i32
}
