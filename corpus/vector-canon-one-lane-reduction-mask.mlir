// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 19 20 21 22 trunk
// good:
// witness: main() = 0, not 1
// source: found by mlirfuzz
// matches: v2 miscompile | canonicalize ElideSingleElementReduction | (mask region) vector.reduction >vector.extract
// A reduction of one lane without an accumulator becomes that lane, although the mask clears it.
module {
  func.func @main() -> i32 {
    %cst = arith.constant dense<1> : vector<1xi32>
    %cst_0 = arith.constant dense<false> : vector<1xi1>
    %0 = vector.mask %cst_0 { vector.reduction <xor>, %cst : vector<1xi32> into i32 } : vector<1xi1> -> i32
    return %0 : i32
  }
}
