// A library to preload into an MLIR tool. It links nothing: the host has all the symbols.
//
// It defines the drivers' entry points, so that an unmodified pass gets a recorder, and it adds passes
// that run one driver, or that dump MLIR's dominance.
#include "recorder.h"

#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Config/llvm-config.h"

#if LLVM_VERSION_MAJOR >= 20
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#define APPLY_GREEDILY applyPatternsGreedily
#define APPLY_TO_OPS applyOpPatternsGreedily
#else
#define APPLY_GREEDILY applyPatternsAndFoldGreedily
#define APPLY_TO_OPS applyOpPatternsAndFold
#endif

#include <cstring>
#include <dlfcn.h>

using namespace mlir;
using namespace mlirfuzz;
using Patterns = const FrozenRewritePatternSet &;

// Deferred frees

extern "C" void __libc_free(void *);
static thread_local __attribute__((tls_model("initial-exec"))) std::vector<void *> *held = nullptr;

extern "C" void free(void *pointer) {
  if (!held)
    return __libc_free(pointer);
  std::vector<void *> *list = std::exchange(held, nullptr); // growing the list frees too
  list->push_back(pointer);
  held = list;
}

Quarantine::Quarantine() { held = new std::vector<void *>; }

Quarantine::~Quarantine() {
  std::vector<void *> *list = std::exchange(held, nullptr);
  for (void *pointer : *list)
    __libc_free(pointer);
  delete list;
}

// Recording one call of a driver. A driver that runs within another is left alone.

static Operation *scopeOf(Operation *op) {
  while (op->getParentOp() && !op->hasTrait<OpTrait::IsIsolatedFromAbove>())
    op = op->getParentOp();
  return op;
}

/// They may be in several functions.
static Operation *parentOfAll(ArrayRef<Operation *> ops) {
  Operation *parent = ops.empty() ? nullptr : ops.front()->getParentOp();
  for (Operation *op : ops)
    while (parent && !parent->isProperAncestor(op))
      parent = parent->getParentOp();
  return parent;
}

static LogicalResult recordGreedy(Operation *root, GreedyRewriteConfig config,
                                  function_ref<LogicalResult(GreedyRewriteConfig)> run) {
  if (Recorder::active || !root)
    return run(config);
#if LLVM_VERSION_MAJOR >= 21
  Recorder recorder("greedy", scopeOf(root), config.getListener());
  config.setListener(&recorder);
#else
  Recorder recorder("greedy", scopeOf(root), config.listener);
  config.listener = &recorder;
#endif
  LogicalResult result = run(config);
  recorder.finish([&](Json &json) { json.attribute("settled", succeeded(result) && !recorder.isStopped); });
  return result;
}

static LogicalResult recordConversion(Operation *root, ConversionConfig config,
                                      function_ref<LogicalResult(ConversionConfig)> run) {
  if (Recorder::active || !root)
    return run(config);
  bool delayed = true;
#if LLVM_VERSION_MAJOR >= 22
  delayed = config.allowPatternRollback;
#endif
  Recorder recorder("conversion", scopeOf(root), config.listener, delayed);
  config.listener = &recorder;
  LogicalResult result = run(config);
  recorder.finish();
  return result;
}

#if LLVM_VERSION_MAJOR >= 20
static void recordWalk(Operation *root, RewriterBase::Listener *listener,
                       function_ref<void(RewriterBase::Listener *)> run) {
  if (Recorder::active)
    return run(listener);
  Recorder recorder("walk", scopeOf(root), listener);
  run(&recorder);
  recorder.finish();
}
#endif

// The entry points

/// The definition that ours hides.
template <typename Function> static Function *hidden(Function *ours) {
  Dl_info info;
  dladdr(reinterpret_cast<void *>(ours), &info);
  return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, info.dli_sname));
}

LogicalResult mlir::APPLY_GREEDILY(Region &region, Patterns patterns, GreedyRewriteConfig config, bool *changed) {
  static auto real = hidden<LogicalResult(Region &, Patterns, GreedyRewriteConfig, bool *)>(APPLY_GREEDILY);
  return recordGreedy(region.getParentOp(), config, [&](auto ours) { return real(region, patterns, ours, changed); });
}

LogicalResult mlir::APPLY_TO_OPS(ArrayRef<Operation *> ops, Patterns patterns, GreedyRewriteConfig config,
                                 bool *changed, bool *erased) {
  static auto real = hidden(APPLY_TO_OPS);
  return recordGreedy(parentOfAll(ops), config, [&](auto ours) { return real(ops, patterns, ours, changed, erased); });
}

#define RECORDED_CONVERSION(NAME, OPS, ROOT)                                                                 \
  LogicalResult mlir::NAME(OPS ops, const ConversionTarget &target, Patterns patterns,                       \
                           ConversionConfig config) {                                                        \
    static auto real = hidden<LogicalResult(OPS, const ConversionTarget &, Patterns, ConversionConfig)>(NAME); \
    return recordConversion(ROOT, config, [&](auto ours) { return real(ops, target, patterns, ours); });     \
  }
RECORDED_CONVERSION(applyPartialConversion, Operation *, ops)
RECORDED_CONVERSION(applyFullConversion, Operation *, ops)
RECORDED_CONVERSION(applyPartialConversion, ArrayRef<Operation *>, parentOfAll(ops))
RECORDED_CONVERSION(applyFullConversion, ArrayRef<Operation *>, parentOfAll(ops))

#if LLVM_VERSION_MAJOR >= 20
void mlir::walkAndApplyPatterns(Operation *op, Patterns patterns, RewriterBase::Listener *listener) {
  static auto real = hidden(walkAndApplyPatterns);
  recordWalk(op, listener, [&](auto *ours) { real(op, patterns, ours); });
}
#endif

// What the drivers call for each op

template <typename Result, typename Class, typename... Arguments>
static auto hidden(Result (Class::*ours)(Arguments...)) {
  Result (*address)(Class *, Arguments...); // the first word of a pointer to a member that is not virtual
  std::memcpy(&address, &ours, sizeof address);
  return hidden(address);
}

LogicalResult Operation::fold(SmallVectorImpl<OpFoldResult> &results) {
  using Fold = LogicalResult (Operation::*)(SmallVectorImpl<OpFoldResult> &);
  static auto real = hidden(static_cast<Fold>(&Operation::fold));
  auto run = [&] { return real(this, results); };
  return Recorder::active ? Recorder::active->fold(this, results, run) : run();
}

LogicalResult PatternApplicator::matchAndRewrite(Operation *op, PatternRewriter &rewriter,
                                                 function_ref<bool(const Pattern &)> canApply,
                                                 function_ref<void(const Pattern &)> onFailure,
                                                 function_ref<LogicalResult(const Pattern &)> onSuccess) {
  static auto real = hidden(&PatternApplicator::matchAndRewrite);
  auto run = [&](auto &&...callbacks) { return real(this, op, rewriter, callbacks...); };
  std::optional<LogicalResult> ours = Recorder::active ? Recorder::active->applyPatterns(op, run) : std::nullopt;
  return ours ? *ours : run(canApply, onFailure, onSuccess);
}

// Our own passes

static void runCse(Operation *root) {
  struct OpenDominance : DominanceInfo {
    using DominanceInfo::dominanceInfos;
  } dominance;
  Recorder recorder("cse", root, nullptr);
  IRRewriter rewriter(root->getContext(), &recorder);
  bool changed = false;
  eliminateCommonSubExpressions(rewriter, dominance, root, &changed);
  size_t live = 0;
  root->walk([&](Region *region) { live += dominance.dominanceInfos.count(region); });
  recorder.finish([&](Json &json) {
    json.attribute("changed", changed);
    json.attribute("stale", int64_t(dominance.dominanceInfos.size() - live));
  });
}

/// Those of all dialects, or of just one.
static FrozenRewritePatternSet canonicalizations(MLIRContext *context, StringRef only = "") {
  RewritePatternSet patterns(context);
  for (Dialect *dialect : context->getLoadedDialects())
    if (only.empty())
      dialect->getCanonicalizationPatterns(patterns);
  for (RegisteredOperationName op : context->getRegisteredOperations())
    if (only.empty() || op.getDialectNamespace() == only)
      op.getCanonicalizationPatterns(patterns, context);
  return std::move(patterns);
}

static void runGreedy(Operation *root) {
  FrozenRewritePatternSet patterns = canonicalizations(root->getContext());
  (void)recordGreedy(root, {}, [&](auto config) { return APPLY_GREEDILY(root, patterns, config); });
}

#if LLVM_VERSION_MAJOR >= 20
/// Arith's patterns replace their root and erase nothing else, which is all that this driver allows.
static void runWalk(Operation *root) {
  FrozenRewritePatternSet patterns = canonicalizations(root->getContext(), "arith");
  recordWalk(root, nullptr, [&](auto *listener) { walkAndApplyPatterns(root, patterns, listener); });
}
#endif

static void runConversion(Operation *root) {
  MLIRContext *context = root->getContext();
  context->getOrLoadDialect("cf");
  RewritePatternSet patterns(context);
  populateSCFToControlFlowConversionPatterns(patterns);
  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal([](Operation *op) {
    return op->getName().getDialectNamespace() != "scf" || op->hasTrait<OpTrait::IsTerminator>();
  });
  ConversionConfig config;
#if LLVM_VERSION_MAJOR >= 22
  config.allowPatternRollback = false;
#endif
  (void)recordConversion(root, config,
                         [&](auto ours) { return applyPartialConversion(root, target, std::move(patterns), ours); });
}

/// Each relation is a string with a digit per pair. Ops and blocks are in the order of the text.
static void dumpDominance(Operation *root) {
  std::vector<Operation *> ops;
  std::vector<Block *> blocks;
  std::vector<Value> values;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != root) {
      ops.push_back(op);
      llvm::append_range(values, op->getResults());
    }
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        blocks.push_back(&block);
        llvm::append_range(values, block.getArguments());
      }
  });
  DominanceInfo forward;
  PostDominanceInfo backward;
  emit("dominance", [&](Json &json) {
    auto relation = [&](StringRef name, auto &rows, auto &columns, auto holds) {
      std::string digits;
      for (auto a : rows)
        for (auto b : columns)
          digits += holds(a, b) ? '1' : '0';
      json.attribute(name, digits);
    };
    auto dominates = [&](auto a, auto b) { return forward.properlyDominates(a, b); };
    auto postDominates = [&](auto a, auto b) { return backward.properlyPostDominates(a, b); };
    relation("blocks", blocks, blocks, dominates);
    relation("ops", ops, ops, dominates);
    relation("values", values, ops, dominates);
    relation("post-blocks", blocks, blocks, postDominates);
    relation("post-ops", ops, ops, postDominates);
  });
}

namespace {
struct ProbePass : PassWrapper<ProbePass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ProbePass)

  ProbePass(StringRef argument, void (*action)(Operation *)) : argument(argument), action(action) {}
  StringRef getArgument() const override { return argument; }
  void runOnOperation() override { action(getOperation()); }

  StringRef argument;
  void (*action)(Operation *);
};
} // namespace

extern "C" void mlirfuzzRegisterPasses() {
  auto add = [](StringRef argument, void (*action)(Operation *)) {
    registerPass([=] { return std::make_unique<ProbePass>(argument, action); });
  };
  add("mlirfuzz-cse", runCse);
  add("mlirfuzz-greedy", runGreedy);
  add("mlirfuzz-conversion", runConversion);
  add("mlirfuzz-dominance", dumpDominance);
#if LLVM_VERSION_MAJOR >= 20
  add("mlirfuzz-walk", runWalk);
#endif
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "mlirfuzz", "1", mlirfuzzRegisterPasses};
}
