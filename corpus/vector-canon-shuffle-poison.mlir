// pipeline: builtin.module(func.func(canonicalize))
// kind: crash
// bad: 19 20
// good: 21 22 trunk
// source: no report known
// matches: crash ShapedType::getShape < DenseElementsAttr::getNumElements
// The constant folder of shuffle takes poison for a dense constant.
func.func @main() -> vector<2xi32> {
  %d = ub.poison : vector<2xi32>
  %s = arith.constant dense<[1, 2]> : vector<2xi32>
  %r = vector.shuffle %s, %d [1, 0] : vector<2xi32>, vector<2xi32>
  return %r : vector<2xi32>
}
