// pipeline: builtin.module(func.func(affine-parallelize))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([0, 0, 0, 0]) is defined, but after the pass has undefined behaviour (data race in affine.parallel)
// source: found by mlirfuzz
// matches: v2 miscompile | affine-parallelize | (vector access)
// Dependence analysis treats a vector store as touching only its first element, so overlapping stores run in parallel.
func.func @main(%arg0: memref<4xi32>) {
  affine.for %arg1 = 0 to 3 {
    %cst = arith.constant dense<[7, 9]> : vector<2xi32>
    affine.vector_store %cst, %arg0[%arg1] : memref<4xi32>, vector<2xi32>
  }
  return
}
