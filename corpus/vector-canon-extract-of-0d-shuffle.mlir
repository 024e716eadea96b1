// pipeline: builtin.module(func.func(canonicalize))
// kind: crash
// bad: 20 21 22 trunk
// good: 19
// source: no report known
// matches: crash vector::ExtractOp::fold < Operation::fold
// An extract of a shuffle reads the first dimension of operands that have none.
func.func @main(%a: vector<i32>, %b: vector<i32>) -> i32 {
  %s = vector.shuffle %a, %b [1, 0] : vector<i32>, vector<i32>
  %r = vector.extract %s[0] : i32 from vector<2xi32>
  return %r : i32
}
