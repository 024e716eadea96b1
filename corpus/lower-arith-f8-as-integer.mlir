// pipeline: builtin.module(convert-arith-to-llvm)
// kind: invalid-ir
// bad: 19 20 21
// good: 22
// source: own
// matches: v2 invalid-ir 'llvm.fptrunc' op has another type than it takes | convert-arith-to-llvm ConstrainedVectorConvertToLLVMPattern
// An 8-bit float type is converted to i8, and the float op is then built on that integer (22 leaves the op alone).
func.func @main(%a: f32) -> f32 {
  %t = arith.truncf %a : f32 to f8E5M2
  %r = arith.extf %t : f8E5M2 to f32
  return %r : f32
}
