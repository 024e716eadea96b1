// pipeline: builtin.module(canonicalize)
// expect: not-clean
gpu.module @kernels {
  func.func @low_byte(%x: index) -> index {
    %byte = arith.index_cast %x : index to i8
    %back = arith.index_cast %byte : i8 to index
    return %back : index
  }
}
