// pipeline: builtin.module(func.func(canonicalize))
// expect: clean
func.func @main(%m: memref<2x3x4xi32>) -> index {
  %v = memref.subview %m[0, 0, 0] [1, 1, 4] [1, 1, 1] : memref<2x3x4xi32> to memref<1x4xi32, strided<[4, 1]>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %v
      : memref<1x4xi32, strided<[4, 1]>> -> memref<i32>, index, index, index, index, index
  return %strides#0 : index
}
