// pipeline: builtin.module(func.func(canonicalize))
// expect: clean
func.func @main(%i: index, %b: index, %y: index) -> (index, index) {
  %sum = arith.addi %b, %y overflow<nuw> : index
  %basis = arith.subi %sum, %y : index
  %r:2 = affine.delinearize_index %i into (%basis) : index, index
  return %r#0, %r#1 : index, index
}
