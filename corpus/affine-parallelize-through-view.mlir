// pipeline: builtin.module(func.func(affine-parallelize))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([0, 0, 0, 0, 0, 0, 0, 0]) is defined, but after the pass has undefined behaviour (data race in affine.parallel)
// source: found by mlirfuzz
// matches: v2 miscompile | affine-parallelize | (alias)
// Only accesses to the same SSA memref are paired, so a dependence through a subview is missed.
func.func @main(%arg0: memref<8xindex>) {
  %subview = memref.subview %arg0[1] [7] [1] : memref<8xindex> to memref<7xindex, strided<[1], offset: 1>>
  affine.for %arg1 = 0 to 2 {
    %0 = affine.load %arg0[1] : memref<8xindex>
    affine.store %0, %subview[%arg1] : memref<7xindex, strided<[1], offset: 1>>
  }
  return
}
