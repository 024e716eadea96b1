// pipeline: builtin.module(func.func(buffer-deallocation-simplification))
// kind: crash
// bad: 19 20 21 22
// good: trunk
// source: found by mlirfuzz
// matches: crash BufferOriginAnalysis::isSameAllocation < PatternApplicator::matchAndRewrite
// The buffer origin analysis crashes on a dealloc of a loop-carried buffer.
module {
  func.func @main(%arg0: i1, %arg1: memref<2xi32>, %arg2: memref<i32>) {
    %cast = memref.cast %arg1 : memref<2xi32> to memref<?xi32, strided<[?], offset: ?>>
    %cast_0 = memref.cast %cast : memref<?xi32, strided<[?], offset: ?>> to memref<2xi32>
    %0 = scf.while : () -> memref<2xi32> {
      scf.condition(%arg0) %cast_0 : memref<2xi32>
    } do {
    ^bb0(%arg3: memref<2xi32>):
      scf.yield
    }
    %base_buffer, %offset, %sizes, %strides = memref.extract_strided_metadata %0 : memref<2xi32> -> memref<i32>, index, index, index
    bufferization.dealloc (%arg2, %base_buffer : memref<i32>, memref<i32>) if (%arg0, %arg0)
    return
  }
}
