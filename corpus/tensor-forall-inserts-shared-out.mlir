// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 22 trunk
// good: 19 20 21
// witness: main([5], [3, 4]) = [5, 5], not [3, 4]
// source: own
// matches: v2 miscompile | canonicalize ForallOpIterArgsFolder | scf.forall
// matches: v2 corruption | canonicalize ForallOpIterArgsFolder | scf.forall
// A parallel insert whose source is an unused shared output is erased with that output.
func.func @main(%a: tensor<1xi32>, %b: tensor<2xi32>) -> tensor<2xi32> {
  %r:2 = scf.forall (%i) in (2) shared_outs(%p = %a, %q = %b) -> (tensor<1xi32>, tensor<2xi32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %p into %q[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
    }
  }
  return %r#1 : tensor<2xi32>
}
