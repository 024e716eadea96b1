// Ways to look at the real IR under one op.
#pragma once

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Operation.h"
#include "mlir/IR/Verifier.h"

#include <optional>
#include <string>

namespace mlirfuzz {
using namespace mlir;

/// One is taken for each attempt of a pattern, so it has to be cheaper than `llvm::hash_combine`.
struct Hash {
  uint64_t value = 1;

  void add(uint64_t word) { value = ((value << 23 | value >> 41) ^ word) * 0x9E3779B97F4A7C15; }
  void add(const void *pointer) { add(reinterpret_cast<uintptr_t>(pointer)); }
};

/// Of those that are no properties. Linalg caches its maps in one whenever they are asked for, which is no edit.
inline uint64_t attributesOf(Operation *op) {
  Hash hash;
  for (NamedAttribute each : op->getRawDictionaryAttrs())
    if (each.getName().getValue() != "linalg.memoized_indexing_maps")
      hash.add(each.getName().getAsOpaquePointer()), hash.add(each.getValue().getAsOpaquePointer());
  return hash.value;
}

/// `name` gives a number for an op, a block or a value.
template <typename Name> void hashInto(Hash &hash, Operation *op, Name &name) {
  hash.add(name(op));
  hash.add(op->getName().getAsOpaquePointer());
  hash.add(attributesOf(op));
  if (op->getPropertiesStorageSize())
    hash.add(size_t(op->hashProperties()));
  for (OpOperand &operand : op->getOpOperands())
    hash.add(name(operand.get().getAsOpaquePointer()));
  for (OpResult result : op->getResults()) {
    hash.add(name(result.getAsOpaquePointer()));
    hash.add(result.getType().getAsOpaquePointer());
  }
  for (Block *successor : op->getSuccessors())
    hash.add(name(successor));
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      hash.add(name(&block));
      for (BlockArgument argument : block.getArguments()) {
        hash.add(name(argument.getAsOpaquePointer()));
        hash.add(argument.getType().getAsOpaquePointer());
      }
      for (Operation &inner : block)
        hashInto(hash, &inner, name);
    }
    hash.add(uint64_t(0));
  }
}

/// Changes with any edit, also one of a location, or one that puts a copy in an op's place.
inline uint64_t fingerprintOf(Operation *root) {
  struct {
    uint64_t operator()(const void *pointer) { return reinterpret_cast<uintptr_t>(pointer); }
    uint64_t operator()(Operation *op) {
      return reinterpret_cast<uintptr_t>(op) + 31 * reinterpret_cast<uintptr_t>(op->getLoc().getAsOpaquePointer());
    }
  } address;
  Hash hash;
  hashInto(hash, root, address);
  return hash.value;
}

/// The same for all IR that prints the same.
inline uint64_t stateOf(Operation *root) {
  llvm::DenseMap<const void *, uint64_t> numbers;
  auto number = [&](const void *pointer) { return numbers.try_emplace(pointer, numbers.size() + 1).first->second; };
  Hash hash;
  hashInto(hash, root, number);
  return hash.value >> 12;
}

/// What the verifier has against it. Nobody else hears of that.
inline std::optional<std::string> errorIn(Operation *root) {
  MLIRContext *context = root->getContext();
  std::string error;
  ScopedDiagnosticHandler handler(context, [&](Diagnostic &diagnostic) {
    if (error.empty() && diagnostic.getSeverity() == DiagnosticSeverity::Error)
      error = diagnostic.str();
    return success();
  });
  bool printsOps = context->shouldPrintOpOnDiagnostic();
  context->printOpOnDiagnostic(false); // invalid IR can crash the printer
  bool isValid = succeeded(verify(root));
  context->printOpOnDiagnostic(printsOps);
  return isValid ? std::nullopt : std::optional(error);
}
} // namespace mlirfuzz
