// pipeline: builtin.module(expand-realloc)
// kind: invalid-ir
// bad: 21 22 trunk
// good: 19 20
// source: found by mlirfuzz
// matches: v2 invalid-ir slice along dimension _ runs out-of-bounds: _ >= _ | expand-realloc ExpandReallocOpPattern
// matches: v2 invalid-ir offset _ is out-of-bounds: _ >= _ | expand-realloc ExpandReallocOpPattern
// The copy for a growing buffer is built even where the sizes show that it shrinks, so its subview is out of bounds.
func.func @main() {
  %alloc = memref.alloc() : memref<2xi13>
  %0 = memref.realloc %alloc : memref<2xi13> to memref<1xi13>
  return
}
