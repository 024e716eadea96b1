// pipeline: builtin.module(func.func(convert-bufferization-to-memref))
// expect: clean
!any = memref<4xi32, strided<[?], offset: ?>>
func.func @main(%m: !any) -> index {
  %copy = bufferization.clone %m : !any to !any
  %base, %offset, %size, %stride = memref.extract_strided_metadata %copy : !any -> memref<i32>, index, index, index
  return %offset : index
}
