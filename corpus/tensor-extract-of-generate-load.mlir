// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(1, 2) = 1, not 2
// source: own
// matches: v2 miscompile | canonicalize ExtractFromTensorGenerate | tensor.extract <tensor.generate >memref.load
// The body of a generate is re-evaluated at the extract, after a store to the memory that it reads.
func.func @main(%a: i32, %b: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<2xi32>
  memref.store %a, %m[%c0] : memref<2xi32>
  %g = tensor.generate {
  ^bb0(%i: index):
    %v = memref.load %m[%i] : memref<2xi32>
    tensor.yield %v : i32
  } : tensor<1xi32>
  memref.store %b, %m[%c0] : memref<2xi32>
  %r = tensor.extract %g[%c0] : tensor<1xi32>
  return %r : i32
}
