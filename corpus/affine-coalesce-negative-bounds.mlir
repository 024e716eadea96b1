// pipeline: builtin.module(func.func(affine-loop-coalescing))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(-1, -2) = 0, not 1
// source: no matching report found
// matches: v2 miscompile | affine-loop-coalescing | (empty loop) affine.for
// The affine path multiplies the upper bounds without clamping them, so two empty loops with negative bounds become one that runs.
func.func @main(%n: index, %k: index) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %m = memref.alloca() : memref<i32>
  affine.store %c0, %m[] : memref<i32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %k {
      affine.store %c1, %m[] : memref<i32>
    }
  }
  %r = affine.load %m[] : memref<i32>
  return %r : i32
}
