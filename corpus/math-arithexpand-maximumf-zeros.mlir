// pipeline: builtin.module(func.func(arith-expand))
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main([0.0, -0.0], [-0.0, 0.0]) = [0.0, 0.0], not [-0.0, 0.0]
// source: no report known
// The expansion compares and selects, so it does not order -0.0 below +0.0.
func.func @main(%a: vector<2xf32>, %b: vector<2xf32>) -> vector<2xf32> {
  %r = arith.maximumf %a, %b : vector<2xf32>
  return %r : vector<2xf32>
}
