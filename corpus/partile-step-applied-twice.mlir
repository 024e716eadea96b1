// pipeline: builtin.module(func.func(scf-parallel-loop-tiling{parallel-loop-tile-sizes=3,2 no-min-max-bounds=true}))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(0, [1, 1, 1, 128]) leaves arg1 = [0, 1, 0, 128], not [0, 1, 1, 128]
// source: found by mlirfuzz
// matches: v2 miscompile | scf-parallel-loop-tiling+no-min-max-bounds | (long steps) scf.parallel
// formerly: 6989f420
// The tail guard multiplies by the step an index that already advances by it.
module {
  func.func @main(%arg0: index, %arg1: memref<4xindex>) {
    %c4 = arith.constant 4 : index
    %c2 = arith.constant 2 : index
    scf.parallel (%arg2) = (%arg0) to (%c4) step (%c2) {
      memref.store %arg0, %arg1[%arg2] : memref<4xindex>
      scf.reduce 
    }
    return
  }
}
