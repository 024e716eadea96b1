// pipeline: builtin.module(func.func(convert-linalg-to-affine-loops))
// kind: invalid-ir
// bad: 19 20 21 22 trunk
// good:
// source: own
// matches: v2 invalid-ir an affine op's operand is no valid dimension or symbol | convert-linalg-to-affine-loops LinalgRewritePattern
// Affine loops are bounded by a size that is computed inside an scf.for, which is no affine symbol.
func.func @main(%n: index, %v: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<4xi32>
  scf.for %i = %c1 to %n step %c1 {
    %s = memref.subview %m[0] [%i] [1] : memref<4xi32> to memref<?xi32, strided<[1]>>
    linalg.fill ins(%v : i32) outs(%s : memref<?xi32, strided<[1]>>)
  }
  %r = memref.load %m[%c0] : memref<4xi32>
  return %r : i32
}
