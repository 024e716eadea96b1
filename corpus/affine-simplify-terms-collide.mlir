// pipeline: builtin.module(func.func(affine-simplify-structures))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(6, 5) = 64, not 8
// source: no matching report found
// matches: v2 miscompile | affine-simplify-structures | affine.apply
// When a flattened semi-affine sum is rebuilt, two terms over the same dimension and symbol get the same key, and one replaces the other.
func.func @main(%i: index, %n: index) -> index {
  %r = affine.apply affine_map<(d0)[s0] -> ((d0 ceildiv s0 + d0 * s0) * 2)>(%i)[%n]
  return %r : index
}
