// pipeline: builtin.module(func.func(affine-parallelize))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([0], 0) is defined, but after the pass has undefined behaviour (data race in affine.parallel)
// source: found by mlirfuzz
// matches: v2 miscompile | affine-parallelize | (guard)
// A store in the else branch of an affine.if is analysed as if the condition held, so its dependence is missed.
#set = affine_set<() : (1 == 0)>
func.func @main(%arg0: memref<index>, %arg1: index) {
  affine.for %arg2 = 0 to 3 {
    affine.if #set() {
    } else {
      affine.store %arg1, %arg0[] : memref<index>
    }
  }
  return
}
