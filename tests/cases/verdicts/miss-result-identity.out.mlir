func.func @main(%m: memref<2xi32>) -> memref<2xi32> {
  return %m : memref<2xi32>
}
