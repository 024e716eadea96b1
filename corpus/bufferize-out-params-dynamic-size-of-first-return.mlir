// pipeline: builtin.module(buffer-results-to-out-params{hoist-dynamic-allocs})
// kind: miscompile
// bad: 22
// good:
// witness: main(2, 5, false) = 5, not 2
// source: own
// matches: v2 miscompile | buffer-results-to-out-params+hoist-dynamic-allocs | (branches)
// matches: v2 miscompile | buffer-results-to-out-params+hoist-dynamic-allocs | (branches) call >memref.copy
// matches: v2 miscompile | buffer-results-to-out-params+hoist-dynamic-allocs | (branches) memref.realloc
// The caller sizes the out parameter from the callee's first return only.
func.func private @pick(%n: index, %m: index, %c: i1) -> memref<?xi32> {
  cf.cond_br %c, ^first, ^second
^first:
  %a = memref.alloc(%n) : memref<?xi32>
  return %a : memref<?xi32>
^second:
  %b = memref.alloc(%m) : memref<?xi32>
  return %b : memref<?xi32>
}
func.func @main(%n: index, %m: index, %c: i1) -> index {
  %c0 = arith.constant 0 : index
  %r = func.call @pick(%n, %m, %c) : (index, index, i1) -> memref<?xi32>
  %d = memref.dim %r, %c0 : memref<?xi32>
  return %d : index
}
