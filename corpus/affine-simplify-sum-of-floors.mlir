// pipeline: builtin.module(func.func(affine-simplify-structures))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(3) = 1, not 0
// source: no matching report found
// matches: v2 miscompile | affine-simplify-structures | (quotient divided) affine.apply
// A floordiv by a symbol is distributed over a sum of quotients, although neither quotient is a multiple of the symbol.
func.func @main(%p: index) -> index {
  %r = affine.apply affine_map<()[s0] -> ((s0 floordiv 2 + (s0 * 3) floordiv 4) floordiv s0)>()[%p]
  return %r : index
}
