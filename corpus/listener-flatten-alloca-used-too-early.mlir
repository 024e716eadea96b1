// pipeline: builtin.module(flatten-memref)
// kind: listener
// check: listener
// invariant: invalid-after-rewrite by the pattern MemRefRewritePattern
// bad: 21 22
// good:
// source: found by mlirfuzz
// matches: listener invalid-after-rewrite by the pattern MemRefRewritePattern
// The pattern reads the metadata of an allocation, and then replaces that allocation by a cast of what it read.
module {
  func.func @main(%arg0: index, %arg1: i32) {
    %alloca = memref.alloca() : memref<1x1xi32>
    memref.store %arg1, %alloca[%arg0, %arg0] : memref<1x1xi32>
    return
  }
}
