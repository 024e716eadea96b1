// pipeline: builtin.module(finalize-memref-to-llvm)
// kind: miscompile
// bad: 21 22
// good: 19 20
// witness: main(5, 6, 3) = 6, not UB
// source: llvm/llvm-project#204309
// matches: v2 miscompile | finalize-memref-to-llvm StoreOpLowering | (negative stride) memref.store
// matches: v2 miscompile | finalize-memref-to-llvm LoadOpLowering | (negative stride) memref.load
// Loads and stores get a nuw address computation even when a stride is negative, so an access in bounds has a poison address (natively 5, at -O3 only).
func.func @main(%a: i32, %b: i32, %i: index) -> i32 {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<4xi32>
  %v = memref.reinterpret_cast %m to offset: [3], sizes: [4], strides: [-1] : memref<4xi32> to memref<4xi32, strided<[-1], offset: 3>>
  memref.store %a, %m[%c0] : memref<4xi32>
  memref.store %b, %v[%i] : memref<4xi32, strided<[-1], offset: 3>>
  %r = memref.load %m[%c0] : memref<4xi32>
  return %r : i32
}
