// pipeline: builtin.module(func.func(lower-vector-multi-reduction))
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main([0, 3], 0) at vscale 2 = 3, not 0
// source: found by mlirfuzz
// matches: v2 miscompile | lower-vector-multi-reduction TwoDimMultiReductionToElementWise | (scalable) vector.multi_reduction
// matches: v2 miscompile | lower-vector-multi-reduction TwoDimMultiReductionToReduction | (scalable) vector.multi_reduction
// A scalable dimension is unrolled as if it had its least size.
module {
  func.func @main(%arg0: vector<[1]xi64>, %arg1: i64) -> i64 {
    %0 = vector.multi_reduction <maxsi>, %arg0, %arg1 [0] : vector<[1]xi64> to i64
    return %0 : i64
  }
}
