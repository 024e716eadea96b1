// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main([[1, 2], [3, 4]], [10, 20]) = [10, 20], not [60, 130]
// source: no report known
// matches: v2 miscompile | canonicalize CanonicalizeContractAdd | <vector.contract >vector.contract
// Moving an add into a zero accumulator also replaces a factor that is the same zero constant.
func.func @main(%a: vector<2x2xi32>, %x: vector<2xi32>) -> vector<2xi32> {
  %zero = arith.constant dense<0> : vector<2xi32>
  %c = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"], kind = #vector.kind<add>} %a, %zero, %zero : vector<2x2xi32>, vector<2xi32> into vector<2xi32>
  %r = arith.addi %c, %x : vector<2xi32>
  return %r : vector<2xi32>
}
