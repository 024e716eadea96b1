// pipeline: builtin.module(func.func(int-range-optimizations))
// kind: miscompile
// bad: 20 21 22
// good: 19
// witness: main(true) = [7, 0], not [1, 1]
// source: no report known
// matches: v2 miscompile | int-range-optimizations MaterializeKnownConstantValues | (sparse constant)
// A sparse constant gets no range, so it is left out where two values meet.
func.func @main(%c: i1) -> vector<2xi32> {
  %a = arith.constant sparse<[[0]], [7]> : vector<2xi32>
  %b = arith.constant dense<1> : vector<2xi32>
  %s = arith.select %c, %a, %b : vector<2xi32>
  %r = arith.andi %s, %s : vector<2xi32>
  return %r : vector<2xi32>
}
