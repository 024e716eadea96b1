// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: invalid-after-rewrite by the pattern FoldContiguousGather
// bad: 20 21 22
// good: 19
// source: found by mlirfuzz
// matches: listener invalid-after-rewrite by the pattern FoldContiguousGather
// matches: v2 invalid-ir in a mask region | canonicalize FoldContiguousGather
// The pattern puts a masked load into a vector.mask, which cannot hold one.
module {
  func.func @main(%arg0: memref<1x1xbf16>, %arg1: vector<1xi1>, %arg2: vector<1xbf16>, %arg3: index) {
    %cst = arith.constant dense<0> : vector<1xi64>
    %0 = vector.mask %arg1 { vector.gather %arg0[%arg3, %arg3] [%cst], %arg1, %arg2 : memref<1x1xbf16>, vector<1xi64>, vector<1xi1>, vector<1xbf16> into vector<1xbf16> } : vector<1xi1> -> vector<1xbf16>
    %1 = vector.extract %0[0] : bf16 from vector<1xbf16>
    return
  }
}
