// pipeline: builtin.module(arith-emulate-unsupported-floats{source-types=f16 target-type=f32})
// kind: invalid-ir
// bad: 19 20 21 22
// good:
// source: no report known
// matches: v2 invalid-ir in a mask region | arith-emulate-unsupported-floats
// The casts around a reduction are put inside the vector.mask that holds it.
func.func @main(%v: vector<2xf16>, %m: vector<2xi1>) -> f16 {
  %r = vector.mask %m { vector.reduction <add>, %v : vector<2xf16> into f16 } : vector<2xi1> -> f16
  return %r : f16
}
