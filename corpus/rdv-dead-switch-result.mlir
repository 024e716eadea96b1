// pipeline: builtin.module(remove-dead-values)
// kind: crash
// bad: 22
// good: 19 20 21
// source: found by mlirfuzz
// matches: v2 corruption | remove-dead-values | call
// formerly: dcdc168f
// The pass crashes on an scf.index_switch whose result only a dead call result needs.
module {
  func.func @main(%arg0: memref<2x4xindex>, %arg1: index) {
    %0 = call @callee2(%arg1, %arg0) : (index, memref<2x4xindex>) -> index
    return
  }
  func.func private @callee2(%arg0: index, %arg1: memref<2x4xindex>) -> index {
    %0 = scf.index_switch %arg0 -> index 
    case 1 {
      scf.yield %arg0 : index
    }
    default {
      %1 = memref.load %arg1[%arg0, %arg0] : memref<2x4xindex>
      scf.yield %1 : index
    }
    return %0 : index
  }
}
