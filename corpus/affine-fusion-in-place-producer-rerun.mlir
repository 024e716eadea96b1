// pipeline: builtin.module(func.func(affine-loop-fusion))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(5) = 17, not 22
// source: no matching report found
// matches: v2 miscompile | affine-loop-fusion | (producer in place)
// A producer that updates its buffer in place is kept and also re-run as a slice, which reads updated elements (uninitialised ones in 19 and 20).
memref.global "private" @g : memref<4xi32> = dense<[11, 12, 13, 14]>
func.func @main(%a: i32) -> i32 {
  %m = memref.get_global @g : memref<4xi32>
  %o = memref.alloca() : memref<2xi32>
  affine.for %i = 0 to 4 {
    %v = affine.load %m[%i] : memref<4xi32>
    %w = arith.addi %v, %a : i32
    affine.store %w, %m[%i] : memref<4xi32>
  }
  affine.for %j = 0 to 2 {
    %v = affine.load %m[%j] : memref<4xi32>
    affine.store %v, %o[%j] : memref<2xi32>
  }
  %r = affine.load %o[1] : memref<2xi32>
  return %r : i32
}
