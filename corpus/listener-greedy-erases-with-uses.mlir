// pipeline: builtin.module(func.func(canonicalize))
// kind: listener
// check: listener
// invariant: erased-with-uses of an op by the greedy driver
// bad: 22
// good: 19 20 21
// source: found by mlirfuzz
// matches: listener erased-with-uses of an op by the greedy driver
// The driver erases a dead op whose region has a block that is no longer reached, and still uses a value of the entry block.
module {
  func.func @main(%arg0: tensor<i32>, %arg1: i1, %arg2: index) -> tensor<i32> {
    %generated = tensor.generate  {
      %0 = scf.execute_region -> tensor<i32> {
        %1 = arith.index_cast %arg2 : index to i32
        cf.cond_br %arg1, ^bb1, ^bb2(%1 : i32)
      ^bb1:  // pred: ^bb0
        cf.br ^bb2(%1 : i32)
      ^bb2(%2: i32):  // 2 preds: ^bb0, ^bb1
        scf.yield %arg0 : tensor<i32>
      }
      %extracted = tensor.extract %0[] : tensor<i32>
      tensor.yield %extracted : i32
    } : tensor<i32>
    return %generated : tensor<i32>
  }
}
