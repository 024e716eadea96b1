// TOSA has no meaning in mlirfuzz, but this pipeline lowers it, and the program prints. For MLIR 21 and later.
// RUN: mlir-opt %s --tosa-reduce-transposes --canonicalize \
// RUN: | mlir-opt --pass-pipeline='builtin.module(func.func(tosa-to-linalg-named,tosa-to-linalg))' \
// RUN: | mlir-opt --tosa-to-arith --tosa-to-tensor --one-shot-bufferize=bufferize-function-boundaries \
// RUN:     --convert-linalg-to-loops --expand-strided-metadata --lower-affine --convert-scf-to-cf \
// RUN:     --convert-to-llvm --reconcile-unrealized-casts \
// RUN: | mlir-runner -e main -entry-point-result=void -shared-libs=%mlir_runner_utils,%mlir_c_runner_utils
func.func private @printMemrefI32(tensor<*xi32>)
func.func @main() {
  %a = "tosa.const"() <{values = dense<[[1, -2, 3], [4, 5, -6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %b = "tosa.const"() <{values = dense<[[7, 8, 9]]> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
  %0 = tosa.add %a, %b : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  %1 = tosa.abs %a : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %2 = tosa.maximum %0, %1 : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  %3 = tosa.bitwise_xor %2, %b : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  %4 = tosa.transpose %3 {perms = array<i32: 1, 0>} : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %5 = tosa.reduce_sum %4 {axis = 1 : i32} : (tensor<3x2xi32>) -> tensor<3x1xi32>
  %6 = tosa.reverse %5 {axis = 0 : i32} : (tensor<3x1xi32>) -> tensor<3x1xi32>
  %7 = tosa.sub %6, %5 : (tensor<3x1xi32>, tensor<3x1xi32>) -> tensor<3x1xi32>
  %u = tensor.cast %7 : tensor<3x1xi32> to tensor<*xi32>
  call @printMemrefI32(%u) : (tensor<*xi32>) -> ()
  return
}
