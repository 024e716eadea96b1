// pipeline: builtin.module(convert-vector-to-llvm)
// kind: invalid-ir
// bad: 19 20 21 22
// good:
// source: own
// matches: v2 invalid-ir 'arith.mulf' op operand #_ must be floating-point-like, but got _ | convert-vector-to-llvm ContractionOpLowering
// The lowering of a contraction takes index elements for floats.
func.func @main(%a: vector<2xindex>, %b: vector<2xindex>, %x: index) -> index {
  %r = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<add>} %a, %b, %x : vector<2xindex>, vector<2xindex> into index
  return %r : index
}
