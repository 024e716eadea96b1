// pipeline: builtin.module(func.func(affine-scalrep))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([0], 0, 1) = 1, not 0
// source: found by mlirfuzz
// matches: v2 miscompile | affine-scalrep | (guard) (read dropped)
// A store in the else branch of an affine.if is analysed as if the condition held, so a store is forwarded across it.
#set = affine_set<() : (-1 >= 0)>
func.func @main(%arg0: memref<index>, %arg1: index, %arg2: index) -> index {
  affine.store %arg1, %arg0[] : memref<index>
  affine.if #set() {
  } else {
    affine.store %arg2, %arg0[] : memref<index>
  }
  %0 = affine.load %arg0[] : memref<index>
  return %0 : index
}
