// pipeline: builtin.module(finalize-memref-to-llvm)
// kind: miscompile
// bad: 19 20
// good: 21 22
// witness: main(1.0, nan) = nan, not 1.0
// source: own
// matches: v2 miscompile | finalize-memref-to-llvm AtomicRMWOpLowering | (maximumf) memref.atomic_rmw
// The kind maximumf, which propagates NaN, is lowered to the atomic fmax, which drops it.
func.func @main(%a: f32, %b: f32) -> f32 {
  %m = memref.alloca() : memref<f32>
  memref.store %a, %m[] : memref<f32>
  %old = memref.atomic_rmw maximumf %b, %m[] : (f32, memref<f32>) -> f32
  %r = memref.load %m[] : memref<f32>
  return %r : f32
}
