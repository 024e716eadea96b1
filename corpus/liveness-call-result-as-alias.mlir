// pipeline: builtin.module(func.func(optimize-allocation-liveness))
// kind: invalid-ir
// bad: 20 21 22
// good: trunk
// source: found by mlirfuzz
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
