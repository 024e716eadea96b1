// pipeline: builtin.module(ownership-based-buffer-deallocation)
// kind: crash
// bad: 19 20 21 22
// good: trunk
// source: found by mlirfuzz
// matches: crash bufferization::DeallocationState::getMemrefsToRetain < bufferization::deallocateBuffersOwnershipBased
// matches: crash bufferization::DeallocationState::getLiveMemrefsIn < bufferization::deallocateBuffersOwnershipBased
// matches: v2 corruption | ownership-based-buffer-deallocation | (branches) scf.for
// matches: v2 corruption | ownership-based-buffer-deallocation | (branches) (region)
// formerly: 2c885eec 160ca301 e2f94f24
// The result of a rebuilt region op is used in a later block, and liveness still names the erased one.
module {
  func.func @main(%arg0: index) {
    %0 = scf.for %arg1 = %arg0 to %arg0 step %arg0 iter_args(%arg2 = %arg0) -> (index) {
      scf.yield %arg0 : index
    }
    cf.br ^bb1
  ^bb1:  // pred: ^bb0
    cf.br ^bb2(%0 : index)
  ^bb2(%1: index):  // pred: ^bb1
    return
  }
}
