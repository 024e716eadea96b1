// pipeline: builtin.module(buffer-deallocation-pipeline)
// kind: listener
// check: listener
// invariant: failure-but-changed by the pattern RetainedMemrefAliasingAlwaysDeallocatedMemref
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener failure-but-changed by the pattern RetainedMemrefAliasingAlwaysDeallocatedMemref
// The pattern replaces one result, and only then sees that another keeps it from going on.
module {
  func.func @main(%arg0: i16, %arg1: i1, %arg2: i16, %arg3: i16, %arg4: memref<?xi16>, %arg5: index) -> i16 {
    %0:3 = scf.for %arg6 = %arg3 to %arg2 step %arg3 iter_args(%arg7 = %arg0, %arg8 = %arg4, %arg9 = %arg4) -> (i16, memref<?xi16>, memref<?xi16>)  : i16 {
      %1 = arith.select %arg1, %arg4, %arg9 : memref<?xi16>
      %2 = memref.load %arg8[%arg5] : memref<?xi16>
      %alloc = memref.alloc(%arg5) : memref<?xi16>
      scf.yield %2, %1, %alloc : i16, memref<?xi16>, memref<?xi16>
    }
    return %0#0 : i16
  }
}
