// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 19 20 21 22
// good: trunk
// witness: main([1, 2, 3, 4], 2, 1) = 2, not 4
// source: own
// matches: v2 miscompile | canonicalize ForOpTensorCastFolder | scf.for >tensor.cast
// A cast of a loop's initial tensor is pulled into the loop although the body yields another size.
func.func @main(%t: tensor<4xi32>, %n: index, %k: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %d = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
  %r = scf.for %i = %c0 to %k step %c1 iter_args(%a = %d) -> tensor<?xi32> {
    %s = tensor.extract_slice %a[0] [%n] [1] : tensor<?xi32> to tensor<?xi32>
    scf.yield %s : tensor<?xi32>
  }
  %z = tensor.dim %r, %c0 : tensor<?xi32>
  return %z : index
}
