// pipeline: builtin.module(func.func(affine-simplify-structures))
// kind: crash
// bad: 19 20 21 22
// good: trunk
// source: found by mlirfuzz
// matches: crash getAffineBinaryOpExpr < simplifyAffineExpr
// matches: crash AffineExpr::operator+ < simplifyAffineExpr
// matches: crash AffineExpr::operator* < simplifyAffineExpr
// matches: crash AffineExpr::ceilDiv < getAffineBinaryOpExpr
// matches: crash AffineExpr::floorDiv < getAffineBinaryOpExpr
// Simplifying a ceildiv by a symbol of a sum that holds another crashes on a null expression.
#map = affine_map<()[s0] -> ((s0 ceildiv s0 + s0) ceildiv s0)>
func.func @main(%arg0: index) -> index {
  %0 = affine.apply #map()[%arg0]
  return %0 : index
}
