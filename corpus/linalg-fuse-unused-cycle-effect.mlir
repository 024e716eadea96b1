// pipeline: builtin.module(func.func(linalg-fuse-elementwise-ops))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([1, 2, 3]) = (7, 5), not (7, 1)
// source: own
// matches: v2 miscompile | linalg-fuse-elementwise-ops RemoveUnusedCycleInGenericOp | (write in a body) linalg.generic
// The op that updates an unused result is erased even when it writes memory.
func.func @main(%a: tensor<3xi32>) -> (tensor<i32>, i32) {
  %k = arith.constant 1 : i32
  %m = memref.alloca() : memref<i32>
  memref.store %k, %m[] : memref<i32>
  %z = arith.constant dense<1> : tensor<i32>
  %r:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a : tensor<3xi32>) outs(%z, %z : tensor<i32>, tensor<i32>) {
  ^bb0(%x: i32, %o: i32, %p: i32):
    %s = arith.addi %x, %o : i32
    %u = memref.atomic_rmw addi %p, %m[] : (i32, memref<i32>) -> i32
    linalg.yield %s, %u : i32, i32
  } -> (tensor<i32>, tensor<i32>)
  %l = memref.load %m[] : memref<i32>
  return %r#0, %l : tensor<i32>, i32
}
