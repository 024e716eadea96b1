// pipeline: builtin.module(func.func(loop-invariant-subset-hoisting))
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main([[1, 2], [3, 4]], 1) = [[4, 8], [12, 16]], not [[4, 12], [8, 16]]
// source: own
// matches: v2 miscompile | loop-invariant-subset-hoisting | scf.for
// A transposed vector read and a plain write of the same square are hoisted as a pair, which drops the transposition.
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<2x2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0 : i32
  %m = arith.addi %n, %c1 : index
  %r = scf.for %i = %c0 to %m step %c1 iter_args(%a = %t) -> tensor<2x2xi32> {
    %v = vector.transfer_read %a[%c0, %c0], %z {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>} : tensor<2x2xi32>, vector<2x2xi32>
    %w = arith.addi %v, %v : vector<2x2xi32>
    %b = vector.transfer_write %w, %a[%c0, %c0] {in_bounds = [true, true]} : vector<2x2xi32>, tensor<2x2xi32>
    scf.yield %b : tensor<2x2xi32>
  }
  return %r : tensor<2x2xi32>
}
