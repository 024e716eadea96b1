// pipeline: builtin.module(func.func(scf-parallel-loop-fusion))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(5, 6) = 6, not 5
// source: no matching report found
// matches: v2 miscompile | scf-parallel-loop-fusion | memref.store scf.parallel
// Stores of the first loop are compared only with loads of the second, so two loops that store to one buffer at different subscripts are fused.
func.func @main(%a: i32, %b: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %m = memref.alloca() : memref<3xi32>
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    memref.store %a, %m[%i] : memref<3xi32>
  }
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %j = arith.addi %i, %c1 : index
    memref.store %b, %m[%j] : memref<3xi32>
  }
  %r = memref.load %m[%c1] : memref<3xi32>
  return %r : i32
}
