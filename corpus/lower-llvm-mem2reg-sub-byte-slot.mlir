// pipeline: builtin.module(mem2reg)
// kind: invalid-ir
// bad: 19 20 21 22
// good:
// source: own
// matches: v2 invalid-ir integer width of the output type is smaller or equal to the integer width of the input type | mem2reg
// matches: v2 miscompile | mem2reg | (part of a byte) llvm.intr.memcpy
// Access and slot are compared in bytes but converted in bits, so a byte stored in an i1 slot gets a zext that narrows.
func.func @main(%a: i8) -> i8 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i1 : (i32) -> !llvm.ptr
  llvm.store %a, %p : i8, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i8
  return %r : i8
}
