// pipeline: builtin.module(one-shot-bufferize{bufferize-function-boundaries})
// kind: miscompile
// bad: 21 22 trunk
// good: 19 20
// witness: main([1, 2, 3, 4], 9) = [9, 9, 3, 4], not [9, 9, 9, 9]
// source: own
// matches: v2 miscompile | one-shot-bufferize | scf.forall
// A write to a slice of a shared output is done in place although its result is never inserted there.
func.func @main(%a: tensor<4xi32>, %v: i32) -> tensor<4xi32> {
  %r = scf.forall (%i) in (2) shared_outs(%o = %a) -> tensor<4xi32> {
    %j = affine.apply affine_map<(d0) -> (d0 + 2)>(%i)
    %x = tensor.extract_slice %o[%j] [1] [1] : tensor<4xi32> to tensor<1xi32>
    %f = linalg.fill ins(%v : i32) outs(%x : tensor<1xi32>) -> tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %f into %o[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  return %r : tensor<4xi32>
}
