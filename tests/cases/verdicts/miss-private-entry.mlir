// pipeline: builtin.module(func.func(canonicalize))
// expect: not-clean
func.func private @low_byte(%x: index) -> index {
  %byte = arith.index_cast %x : index to i8
  %back = arith.index_cast %byte : i8 to index
  return %back : index
}
