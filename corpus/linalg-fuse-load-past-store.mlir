// pipeline: builtin.module(func.func(linalg-fuse-elementwise-ops))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([1, 2], 10, 20) = [22, 24], not [42, 44]
// source: own
// matches: v2 miscompile | linalg-fuse-elementwise-ops FuseElementwiseOps | (load in a body) linalg.generic
// A producer whose body loads from memory is fused into a consumer that comes after a store.
func.func @main(%a: tensor<2xi32>, %u: i32, %v: i32) -> tensor<2xi32> {
  %m = memref.alloca() : memref<i32>
  memref.store %u, %m[] : memref<i32>
  %e = tensor.empty() : tensor<2xi32>
  %p = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2xi32>) outs(%e : tensor<2xi32>) {
  ^bb0(%x: i32, %o: i32):
    %l = memref.load %m[] : memref<i32>
    %s = arith.addi %x, %l : i32
    linalg.yield %s : i32
  } -> tensor<2xi32>
  memref.store %v, %m[] : memref<i32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%p : tensor<2xi32>) outs(%e : tensor<2xi32>) {
  ^bb0(%x: i32, %o: i32):
    %s = arith.addi %x, %x : i32
    linalg.yield %s : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}
