// pipeline: builtin.module(func.func(lower-affine))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main(-9223372036854775808) = -4611686018427387904, not 4611686018427387904
// source: own
// matches: v2 miscompile | lower-affine AffineApplyLowering | (minimum) affine.apply
// matches: v2 miscompile | lower-affine AffineMaxLowering | (minimum) affine.max
// The expansion of ceildiv negates the dividend, which wraps for the minimum value although the quotient fits.
func.func @main(%a: index) -> index {
  %r = affine.apply affine_map<(d0) -> (d0 ceildiv 2)>(%a)
  return %r : index
}
