// pipeline: builtin.module(func.func(scf-for-loop-peeling))
// expect: clean
func.func @main(%n: index, %out: memref<index>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %last = scf.for %i = %c0 to %n step %c2 iter_args(%prev = %out) -> memref<index> {
    %seen = memref.load %prev[] : memref<index>
    memref.store %seen, %out[] : memref<index>
    %cell = memref.alloca() : memref<index>
    memref.store %i, %cell[] : memref<index>
    scf.yield %cell : memref<index>
  }
  return
}
