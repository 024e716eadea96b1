// A pass plugin. Each pass has patterns that break one rule of the rewriter, and `honest-NAME` keeps it.
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Config/llvm-config.h"
#if LLVM_VERSION_MAJOR >= 20
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#else
#define applyPatternsGreedily applyPatternsAndFoldGreedily
#endif

using namespace mlir;

namespace {
template <typename Op> struct On : OpRewritePattern<Op> {
  On(MLIRContext *context, bool honest) : OpRewritePattern<Op>(context), honest(honest) {}
  bool honest;
};

void mark(Operation *op) { op->setAttr("marked", UnitAttr::get(op->getContext())); }

struct MarkAndFail : On<arith::MulIOp> {
  using On::On;
  LogicalResult matchAndRewrite(arith::MulIOp op, PatternRewriter &rewriter) const override {
    if (op->hasAttr("marked"))
      return failure();
    rewriter.modifyOpInPlace(op, [&] { mark(op); });
    return success(honest);
  }
};

struct ClaimSuccess : On<arith::MulIOp> {
  using On::On;
  LogicalResult matchAndRewrite(arith::MulIOp, PatternRewriter &) const override { return success(!honest); }
};

struct MarkSilently : On<arith::MulIOp> {
  using On::On;
  LogicalResult matchAndRewrite(arith::MulIOp op, PatternRewriter &rewriter) const override {
    if (op->hasAttr("marked"))
      return failure();
    honest ? rewriter.modifyOpInPlace(op, [&] { mark(op); }) : mark(op);
    return success();
  }
};

/// It gives the op a third operand, which `DropOperand` takes away again.
struct AddOperand : On<arith::MulIOp> {
  using On::On;
  LogicalResult matchAndRewrite(arith::MulIOp op, PatternRewriter &rewriter) const override {
    if (op->hasAttr("marked"))
      return failure();
    rewriter.modifyOpInPlace(op, [&] {
      mark(op);
      if (!honest)
        op->insertOperands(2, op.getLhs());
    });
    return success();
  }
};

struct DropOperand : On<arith::MulIOp> {
  using On::On;
  LogicalResult matchAndRewrite(arith::MulIOp op, PatternRewriter &rewriter) const override {
    if (op->getNumOperands() == 2)
      return failure();
    rewriter.modifyOpInPlace(op, [&] { op->eraseOperand(2); });
    return success();
  }
};

struct Mark : On<arith::MulIOp> {
  using On::On;
  LogicalResult matchAndRewrite(arith::MulIOp op, PatternRewriter &rewriter) const override {
    if (op->hasAttr("marked") || (honest && op->hasAttr("done")))
      return failure();
    rewriter.modifyOpInPlace(op, [&] { mark(op); });
    return success();
  }
};

struct Unmark : On<arith::MulIOp> {
  using On::On;
  LogicalResult matchAndRewrite(arith::MulIOp op, PatternRewriter &rewriter) const override {
    if (!op->hasAttr("marked"))
      return failure();
    rewriter.modifyOpInPlace(op, [&] {
      op->removeAttr("marked");
      op->setAttr("done", rewriter.getUnitAttr());
    });
    return success();
  }
};

using Populate = void (*)(RewritePatternSet &, bool honest);
template <typename... Patterns> void populate(RewritePatternSet &patterns, bool honest) {
  patterns.add<Patterns...>(patterns.getContext(), honest);
}

struct Apply : PassWrapper<Apply, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Apply)

  Apply(std::string name, Populate add) : name(name), add(add) {}
  StringRef getArgument() const override { return name; }

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    add(patterns, StringRef(name).starts_with("honest-"));
#if LLVM_VERSION_MAJOR >= 22
    if (StringRef(name).ends_with("-by-walk"))
      return walkAndApplyPatterns(getOperation(), std::move(patterns));
    if (StringRef(name).ends_with("-by-conversion")) {
      ConversionConfig config;
      config.allowPatternRollback = false;
      ConversionTarget target(getContext());
      target.addDynamicallyLegalOp<arith::MulIOp>([](Operation *op) -> std::optional<bool> {
        return op->hasAttr("marked") ? std::optional(true) : std::nullopt;
      });
      return (void)applyPartialConversion(getOperation(), target, std::move(patterns), config);
    }
#endif
    (void)applyPatternsGreedily(getOperation(), std::move(patterns));
  }

  std::string name;
  Populate add;
};

void registerAll() {
  std::pair<std::string, Populate> sets[] = {
      {"fail", populate<MarkAndFail>},   {"succeed", populate<ClaimSuccess>},
      {"hide", populate<MarkSilently>},  {"break", populate<AddOperand, DropOperand>},
      {"circle", populate<Mark, Unmark>}};
  for (auto set : sets)
    for (std::string prefix : {"", "honest-"})
      for (std::string driver : {"", "-by-walk", "-by-conversion"})
        registerPass([=] { return std::make_unique<Apply>(prefix + set.first + driver, set.second); });
}
} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "patterns", "1", registerAll};
}
