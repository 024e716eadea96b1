// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: failure-but-changed by the fold of llvm.extractvalue
// bad: 22
// good: 19 20 21
// source: found by mlirfuzz
// matches: listener failure-but-changed by the fold of llvm.extractvalue
// The fold skips an insertion by changing its op's operand, and then reports that it did nothing.
module {
  func.func @main(%arg0: i8, %arg1: !llvm.array<3 x struct<(i8, f64, i32)>>) -> f64 {
    %0 = llvm.extractvalue %arg1[0] : !llvm.array<3 x struct<(i8, f64, i32)>> 
    %1 = llvm.insertvalue %0, %arg1[1] : !llvm.array<3 x struct<(i8, f64, i32)>> 
    %2 = llvm.insertvalue %arg0, %1[1, 0] : !llvm.array<3 x struct<(i8, f64, i32)>> 
    %3 = llvm.extractvalue %2[1, 1] : !llvm.array<3 x struct<(i8, f64, i32)>> 
    return %3 : f64
  }
}
