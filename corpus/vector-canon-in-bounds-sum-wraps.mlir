// pipeline: builtin.module(func.func(canonicalize))
// kind: miscompile
// bad: 19 20 21 22
// good: trunk
// witness: main() = [-1, -1], not [1, 2]
// source: no report known
// matches: v2 miscompile | canonicalize the fold of vector.transfer_read | >vector.transfer_read
// matches: v2 miscompile | canonicalize the fold of vector.transfer_write | >vector.transfer_write
// matches: v2 miscompile | canonicalize the fold of vector.transfer_read | <memref.subview >vector.transfer_read
// Start plus length wraps for a huge constant index, so a read that is wholly outside is marked in bounds.
memref.global "private" constant @g : memref<4xi32> = dense<[1, 2, 3, 4]>
func.func @main() -> vector<2xi32> {
  %i = arith.constant 9223372036854775807 : index
  %pad = arith.constant -1 : i32
  %g = memref.get_global @g : memref<4xi32>
  %s = memref.subview %g[1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: 1>>
  %r = vector.transfer_read %s[%i], %pad {in_bounds = [false]} : memref<3xi32, strided<[1], offset: 1>>, vector<2xi32>
  return %r : vector<2xi32>
}
