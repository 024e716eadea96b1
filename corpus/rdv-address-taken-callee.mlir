// pipeline: builtin.module(remove-dead-values)
// kind: invalid-ir crash
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: v2 corruption | remove-dead-values | (address taken)
// matches: v2 corruption | remove-dead-values | (address taken) call
// matches: v2 invalid-ir 'func.constant' op reference to function with mismatched type | remove-dead-values
// formerly: f29c0701 b2c5e00c d29487e7 9d50b0e6
// A function loses arguments although func.constant takes its address.
module {
  func.func private @callee3(%arg0: index, %arg1: index, %arg2: index) -> index {
    return %arg1 : index
  }
  func.func @main(%arg0: index) {
    %f = constant @callee3 : (index, index, index) -> index
    %0 = call_indirect %f(%arg0, %arg0, %arg0) : (index, index, index) -> index
    return
  }
}
