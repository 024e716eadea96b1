// pipeline: builtin.module(func.func(convert-scf-to-cf))
// kind: invalid-ir
// bad: 19 20 21 22 trunk
// good:
// source: found by mlirfuzz
// matches: v2 invalid-ir expects region #_ to have _ or _ blocks | convert-scf-to-cf IndexSwitchLowering
// matches: v2 invalid-ir expects region #_ to have _ or _ blocks | convert-scf-to-cf IfLowering
// formerly: 72661c16
// [contract: upstream has lower-affine run first, llvm/llvm-project#217895] Branches are put into a region that takes a single block.
module {
  func.func @main(%arg0: index) {
    affine.for %arg1 = 0 to 3 {
      scf.index_switch %arg0 
      default {
      }
    }
    return
  }
}
