// pipeline: builtin.module(func.func(affine-scalrep))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(5) = 9, not 5
// source: no matching report found
// matches: v2 miscompile | affine-scalrep | (vector access) (read dropped)
// Dependence analysis treats a vector store as touching only its first element, so a scalar store is forwarded across it.
func.func @main(%a: i32) -> i32 {
  %z = arith.constant dense<9> : vector<2xi32>
  %m = memref.alloca() : memref<2xi32>
  affine.store %a, %m[1] : memref<2xi32>
  affine.vector_store %z, %m[0] : memref<2xi32>, vector<2xi32>
  %r = affine.load %m[1] : memref<2xi32>
  return %r : i32
}
