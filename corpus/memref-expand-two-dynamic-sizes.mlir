// pipeline: builtin.module(func.func(expand-strided-metadata))
// kind: crash
// bad: 19 20 21 22
// good: trunk
// source: no matching report found
// matches: crash IntegerAttr::getValue < dispatchIndexOpFoldResult
// matches: crash IntegerAttr::getValue < dispatchIndexOpFoldResults
// The sizes of an expanded group are derived from the source and not from output_shape, which fails with two dynamic sizes in one group.
memref.global "private" @g : memref<6xi32> = dense<[11, 12, 13, 14, 15, 16]>
func.func @main(%p: index, %q: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.get_global @g : memref<6xi32>
  %d = memref.cast %m : memref<6xi32> to memref<?xi32>
  %e = memref.expand_shape %d [[0, 1]] output_shape [%p, %q] : memref<?xi32> into memref<?x?xi32>
  %r = memref.load %e[%c1, %c0] : memref<?x?xi32>
  return %r : i32
}
