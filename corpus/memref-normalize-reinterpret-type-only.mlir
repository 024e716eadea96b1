// pipeline: builtin.module(normalize-memrefs)
// kind: invalid-ir
// bad: 19 20
// good: 21 22 trunk
// source: no matching report found
// matches: v2 invalid-ir expected result type with size = _ instead of _ in dim = _ | normalize-memrefs
// The result type of a reinterpret_cast is normalised while its sizes, strides and offset stay as they were.
func.func private @get(%m: memref<6xi32>, %k: index) -> i32 {
  %v = memref.reinterpret_cast %m to offset: [2], sizes: [2], strides: [2] : memref<6xi32> to memref<2xi32, strided<[2], offset: 2>>
  %r = memref.load %v[%k] : memref<2xi32, strided<[2], offset: 2>>
  return %r : i32
}
func.func @main(%k: index) -> i32 {
  %a = arith.constant 7 : i32
  %m = memref.alloca() : memref<6xi32>
  affine.store %a, %m[4] : memref<6xi32>
  %r = call @get(%m, %k) : (memref<6xi32>, index) -> i32
  return %r : i32
}
