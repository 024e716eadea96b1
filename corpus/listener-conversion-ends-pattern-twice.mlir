// pipeline: builtin.module(convert-vector-to-llvm)
// kind: listener
// check: listener
// invariant: unbalanced-pattern of an op by the conversion driver
// bad: 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener unbalanced-pattern of an op by the conversion driver
// A pattern whose result cannot be legalized is announced as ended by the handlers of both success and failure.
#map = affine_map<(d0, d1) -> (0, 0)>
module {
  func.func @main(%arg0: memref<1x1xf32>, %arg1: f32, %arg2: index) -> vector<1x1xf32> {
    %0 = vector.transfer_read %arg0[%arg2, %arg2], %arg1 {permutation_map = #map} : memref<1x1xf32>, vector<1x1xf32>
    return %0 : vector<1x1xf32>
  }
}
