// pipeline: builtin.module(func.func(affine-loop-invariant-code-motion))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(1) = 8, not 2
// source: no matching report found
// matches: v2 miscompile | affine-loop-invariant-code-motion | (alias)
// Only users of the same SSA memref are inspected, so a load is hoisted over a store to a cast of that memref.
func.func @main(%a: i32) -> i32 {
  %m = memref.alloca() : memref<2xi32>
  %w = memref.cast %m : memref<2xi32> to memref<?xi32>
  affine.store %a, %m[0] : memref<2xi32>
  affine.for %i = 0 to 3 {
    %v = affine.load %m[0] : memref<2xi32>
    %x = arith.addi %v, %v : i32
    affine.store %x, %w[0] : memref<?xi32>
  }
  %r = affine.load %m[0] : memref<2xi32>
  return %r : i32
}
