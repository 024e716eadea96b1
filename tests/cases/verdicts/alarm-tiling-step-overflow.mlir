// RUN: mlir-opt %s --scf-parallel-loop-tiling=parallel-loop-tile-sizes=4
// expect: clean
func.func @main(%step: index, %m: memref<1xindex>) {
  %c0 = arith.constant 0 : index
  scf.parallel (%i) = (%c0) to (%c0) step (%step) {
    memref.store %i, %m[%c0] : memref<1xindex>
  }
  return
}
