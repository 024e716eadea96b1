// pipeline: builtin.module(func.func(affine-loop-fusion))
// kind: miscompile
// bad: 19 20
// good: 21 22 trunk
// witness: main(5) = 14, not 0
// source: no matching report found
// matches: v2 miscompile | affine-loop-fusion | (siblings)
// A sibling loop is sliced to the iterations that the other loop needs and then erased, so its remaining iterations are lost.
memref.global "private" @g : memref<4xi32> = dense<[11, 12, 13, 14]>
memref.global "private" @h : memref<4xi32> = dense<0>
func.func private @two(%m: memref<4xi32>, %p: memref<4xi32>, %q: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    %v = affine.load %m[%i] : memref<4xi32>
    affine.store %v, %p[%i] : memref<4xi32>
  }
  affine.for %j = 0 to 2 {
    %v = affine.load %m[%j] : memref<4xi32>
    affine.store %v, %q[%j] : memref<4xi32>
  }
  return
}
func.func @main(%a: i32) -> i32 {
  %m = memref.get_global @g : memref<4xi32>
  %p = memref.get_global @h : memref<4xi32>
  %q = memref.alloca() : memref<4xi32>
  call @two(%m, %p, %q) : (memref<4xi32>, memref<4xi32>, memref<4xi32>) -> ()
  %r = affine.load %p[3] : memref<4xi32>
  return %r : i32
}
