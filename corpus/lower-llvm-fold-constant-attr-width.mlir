// pipeline: builtin.module(canonicalize)
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main(0) = 4294967295, not -1
// source: own
// matches: v2 miscompile | canonicalize the fold of llvm.zext
// The zext folder extends the attribute of a constant, whose type (index, as the lowerings write it) may be wider than the constant's own.
llvm.func @main(%a: i64) -> i64 {
  %k = llvm.mlir.constant(-1 : index) : i32
  %z = llvm.zext %k : i32 to i64
  %r = llvm.add %z, %a : i64
  llvm.return %r : i64
}
