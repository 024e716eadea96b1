// pipeline: builtin.module(func.func(expand-strided-metadata))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(1, 1) = 13, not 12
// source: no matching report found
// [contract: collapsing dimensions that are not contiguous is undefined; arguable here] An inner size that is 1 only at run time gives the group its stride.
memref.global "private" @g : memref<2x2xi32> = dense<[[11, 12], [13, 14]]>
func.func @main(%n: index, %i: index) -> i32 {
  %m = memref.get_global @g : memref<2x2xi32>
  %v = memref.subview %m[0, 0] [2, %n] [1, %n] : memref<2x2xi32> to memref<2x?xi32, strided<[2, ?]>>
  %f = memref.collapse_shape %v [[0, 1]] : memref<2x?xi32, strided<[2, ?]>> into memref<?xi32, strided<[?]>>
  %r = memref.load %f[%i] : memref<?xi32, strided<[?]>>
  return %r : i32
}
