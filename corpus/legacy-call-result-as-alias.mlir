// pipeline: builtin.module(func.func(buffer-deallocation))
// kind: invalid-ir
// bad: 19 20
// good:
// source: found by mlirfuzz
// matches: v2 invalid-ir 'bufferization.clone' op operand #_ must be ranked or unranked memref of any type values, but got _ | buffer-deallocation
// matches: v2 leak | buffer-deallocation | (external callee) call
// formerly: 4116f6e6 67f576c9
// A call's integer result counts as an alias of its buffer, and is cloned.
module {
  func.func @main(%arg0: index) {
    %0 = scf.for %arg1 = %arg0 to %arg0 step %arg0 iter_args(%arg2 = %arg0) -> (index) {
      %alloc = memref.alloc() : memref<2xindex>
      %1 = func.call @callee3(%alloc) : (memref<2xindex>) -> index
      scf.yield %1 : index
    }
    return
  }
  func.func private @callee3(memref<2xindex>) -> index
}
