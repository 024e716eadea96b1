// pipeline: builtin.module(one-shot-bufferize{bufferize-function-boundaries})
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([1, 2], [3, 4]) = ([3, 4], [1, 2]), not ([3, 4], [3, 4])
// source: own
// matches: v2 miscompile | one-shot-bufferize | (several inserts) scf.forall
// Parallel inserts become copies in sequence, so the second reads a slice that the first has overwritten. The right value is from parallel_insert_slice's description: an index updated once holds the slice's value.
func.func @main(%a: tensor<2xi32>, %b: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %r:2 = scf.forall (%i) in (2) shared_outs(%p = %a, %q = %b) -> (tensor<2xi32>, tensor<2xi32>) {
    %x = tensor.extract_slice %p[%i] [1] [1] : tensor<2xi32> to tensor<1xi32>
    %y = tensor.extract_slice %q[%i] [1] [1] : tensor<2xi32> to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %y into %p[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
      tensor.parallel_insert_slice %x into %q[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
    }
  }
  return %r#0, %r#1 : tensor<2xi32>, tensor<2xi32>
}
