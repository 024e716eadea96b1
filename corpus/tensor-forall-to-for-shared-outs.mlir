// pipeline: builtin.module(func.func(scf-forall-to-for))
// kind: invalid-ir
// bad: 20 21 22
// good:
// source: llvm/llvm-project#108164
// matches: v2 invalid-ir type of return operand _ _ doesn't match function result type _ in function _ | scf-forall-to-for
// matches: v2 corruption | scf-forall-to-for | scf.forall
// matches: v2 invalid-ir 'scf.for' op _-th init and _-th region iter_arg have different type: _ != _ | scf-forall-to-for
// Allocator-dependent; the conversion inlines the body with no values for the shared outputs. 19 crashes instead.
func.func @main(%t: tensor<2xi32>, %v: i32) -> tensor<2xi32> {
  %s = tensor.from_elements %v : tensor<1xi32>
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xi32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
    }
  }
  return %r : tensor<2xi32>
}
