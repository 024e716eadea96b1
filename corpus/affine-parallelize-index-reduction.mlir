// pipeline: builtin.module(func.func(affine-parallelize{parallel-reductions=true}))
// kind: invalid-ir
// bad: 19 20 21 22 trunk
// good:
// source: no matching report found
// matches: v2 invalid-ir 'affine.parallel' op result type cannot match reduction attribute | affine-parallelize
// A sum of index values becomes an "addi" reduction, which the verifier of affine.parallel allows only on integer types.
func.func @main(%a: index) -> index {
  %r = affine.for %i = 0 to 4 iter_args(%s = %a) -> (index) {
    %t = arith.addi %s, %i : index
    affine.yield %t : index
  }
  return %r : index
}
