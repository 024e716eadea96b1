// pipeline: builtin.module(inline)
// kind: miscompile
// bad: 22 trunk
// good:
// witness: main(5, 6) = 5, not 6
// source: own
// matches: v2 miscompile | inline | (byval)
// The copy of a byval argument is skipped when the callee does not write argument memory, although it writes that object by another name (attribute syntax of 22).
llvm.mlir.global internal @g(0 : i32) : i32
llvm.func @peek(%p: !llvm.ptr {llvm.byval = i32}, %v: i32) -> i32 attributes {memory_effects = #llvm.memory_effects<other = readwrite, argMem = read, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>} {
  %g = llvm.mlir.addressof @g : !llvm.ptr
  llvm.store %v, %g : i32, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func @main(%a: i32, %b: i32) -> i32 {
  %g = llvm.mlir.addressof @g : !llvm.ptr
  llvm.store %a, %g : i32, !llvm.ptr
  %r = llvm.call @peek(%g, %b) : (!llvm.ptr {llvm.byval = i32}, i32) -> i32
  llvm.return %r : i32
}
