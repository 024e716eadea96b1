// pipeline: builtin.module(flatten-memref)
// kind: crash
// bad: 21 22
// good: trunk
// source: found by mlirfuzz
// matches: crash FloatType::getWidth < Type::getIntOrFloatBitWidth
// The bit width of the element type is asked for, and index has none.
func.func @main(%arg0: memref<?x1xindex>, %arg1: index) -> index {
  %0 = memref.load %arg0[%arg1, %arg1] : memref<?x1xindex>
  return %0 : index
}
