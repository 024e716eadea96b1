// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: silent-move by the pattern FoldTargetTensorCast
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener silent-move by the pattern FoldTargetTensorCast
// The pattern moves the region of the pad with takeBody.
module {
  func.func @main(%arg0: tensor<?xindex>, %arg1: tensor<2xindex>, %arg2: index) -> tensor<2xindex> {
    %padded = tensor.pad %arg0 low[0] high[1] {
    ^bb0(%arg3: index):
      tensor.yield %arg2 : index
    } : tensor<?xindex> to tensor<?xindex>
    %c1 = arith.constant 1 : index
    %inserted_slice = tensor.insert_slice %padded into %arg1[1] [%c1] [1] : tensor<?xindex> into tensor<2xindex>
    return %inserted_slice : tensor<2xindex>
  }
}
