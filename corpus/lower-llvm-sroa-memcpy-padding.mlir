// pipeline: builtin.module(sroa)
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main(-1) = -1, not -4294967041
// source: own
// matches: v2 miscompile | sroa | (padding) llvm.intr.memcpy
// A memcpy of a whole struct is split into one copy per field, so the bytes that lie in its padding are no longer copied.
func.func @main(%a: i64) -> i64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %len = llvm.mlir.constant(8 : i32) : i32
  %zero = llvm.mlir.constant(0 : i64) : i64
  %src = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  %dst = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  %tmp = llvm.alloca %one x !llvm.struct<(i8, i32)> : (i32) -> !llvm.ptr
  llvm.store %a, %src : i64, !llvm.ptr
  llvm.store %zero, %dst : i64, !llvm.ptr
  "llvm.intr.memcpy"(%tmp, %src, %len) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.intr.memcpy"(%dst, %tmp, %len) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  %r = llvm.load %dst : !llvm.ptr -> i64
  return %r : i64
}
