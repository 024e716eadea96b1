// pipeline: builtin.module(convert-index-to-llvm)
// kind: miscompile
// bad: 19 20 21 22
// good:
// witness: main(-9223372036854775808, 2) = -4611686018427387904, not 4611686018427387904
// source: own
// matches: v2 miscompile | convert-index-to-llvm ConvertIndexCeilDivS | (minimum) index.ceildivs >llvm.add >llvm.and >llvm.icmp >llvm.sdiv >llvm.select >llvm.sub
// The expansion negates the dividend, which wraps for the minimum value and flips the sign (the op is documented as signed division rounding up).
func.func @main(%a: index, %b: index) -> index {
  %r = index.ceildivs %a, %b
  return %r : index
}
