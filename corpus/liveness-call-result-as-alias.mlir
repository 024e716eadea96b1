// pipeline: builtin.module(func.func(optimize-allocation-liveness))
// kind: invalid-ir
// bad: 20 21 22
// good: trunk
// source: found by mlirfuzz
// matches: v2 invalid-ir 'func.return' op must be the last operation in the parent block | optimize-allocation-liveness
// matches: v2 corruption | optimize-allocation-liveness | (external callee) call
// matches: v2 invalid-ir 'scf.parallel' op expects body to terminate with _ | optimize-allocation-liveness
// formerly: fbf0ff05 d94e7ca0 49b3be56
// A call's integer result counts as an alias of its buffer, so the dealloc moves behind the return.
module {
  func.func private @callee3(memref<2xi64>) -> i64
  func.func @main() -> i64 {
    %alloc = memref.alloc() : memref<2xi64>
    %0 = call @callee3(%alloc) : (memref<2xi64>) -> i64
    memref.dealloc %alloc : memref<2xi64>
    return %0 : i64
  }
}
