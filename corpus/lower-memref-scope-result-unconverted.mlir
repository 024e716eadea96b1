// pipeline: builtin.module(finalize-memref-to-llvm)
// kind: invalid-ir
// bad: 19 20 21 22
// good:
// source: own
// matches: v2 invalid-ir 'llvm.br' op has another type than it takes | finalize-memref-to-llvm AllocaScopeOpLowering
// The results of alloca_scope are passed through llvm.br with their unconverted types, so an index or memref result gives invalid IR.
func.func @main(%a: index) -> index {
  %r = memref.alloca_scope -> (index) {
    memref.alloca_scope.return %a : index
  }
  return %r : index
}
