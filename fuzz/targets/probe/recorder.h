// Writes what a rewriter tells its listener, and what really happens to the IR, to standard error.
// It judges nothing. docs/listeners.md describes the format.
#pragma once

#include "mlir/IR/Action.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/Support/JSON.h"

#include <optional>
#include <string>
#include <unistd.h>
#include <vector>

namespace mlirfuzz {
using namespace mlir;
using Json = llvm::json::OStream;

/// One line per call, written at once, so that a crash loses nothing.
inline void emit(StringRef event, function_ref<void(Json &)> fields) {
  std::string line = "@mlirfuzz ";
  {
    llvm::raw_string_ostream stream(line);
    Json json(stream);
    json.object([&] {
      json.attribute("event", event);
      fields(json);
    });
  }
  line += '\n';
  for (size_t done = 0; done < line.size();) {
    ssize_t count = write(STDERR_FILENO, line.data() + done, line.size() - done);
    if (count < 0)
      return;
    done += count;
  }
}

/// While one exists, `free` keeps what it is given, so that no address names two things.
struct Quarantine {
  Quarantine();
  ~Quarantine();
};

class Recorder : public RewriterBase::ForwardingListener {
public:
  static inline bool active = false;

  /// A `delayed` driver reports after the fact, when only the name of an op is safe to read.
  Recorder(StringRef driver, Operation *root, OpBuilder::Listener *next, bool delayed = false)
      : ForwardingListener(next ? next : &nobody), root(root), delayed(delayed) {
    active = true;
    emit("begin", [&](Json &json) {
      json.attribute("version", 1);
      json.attribute("driver", driver);
      json.attribute("delayed", delayed);
      json.attribute("root", id(root));
    });
    snapshot();
    watchesPatterns = !delayed && digests.size() <= 1000; // each look takes a walk of the IR
    if (driver == "walk")
      watchActions();
  }

  ~Recorder() override { active = false; }

  void finish(function_ref<void(Json &)> fields = [](Json &) {}) {
    if (handlesActions)
      root->getContext()->registerActionHandler(nullptr);
    snapshot();
    emit("end", fields);
  }

  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint previous) override {
    opEvent("inserted", op, [&](Json &json) {
      json.attribute("moved", previous.isSet());
      if (delayed)
        return;
      json.attribute("block", id(op->getBlock()));
      json.attribute("before", id(op->getBlock() ? op->getNextNode() : nullptr));
      Contents contents;
      contents.add(op);
      write(json, contents);
    });
    ForwardingListener::notifyOperationInserted(op, previous);
  }

  void notifyBlockInserted(Block *block, Region *previous, Region::iterator position) override {
    event("block-inserted", [&](Json &json) {
      json.attribute("block", id(block));
      json.attribute("moved", previous != nullptr);
      Contents contents;
      if (!delayed)
        contents.add(block);
      write(json, contents);
    });
    ForwardingListener::notifyBlockInserted(block, previous, position);
  }

  void notifyOperationModified(Operation *op) override {
    opEvent("modified", op, [&](Json &json) {
      if (!delayed)
        write(json, Contents{{op}, {}});
    });
    ForwardingListener::notifyOperationModified(op);
  }

  void notifyOperationReplaced(Operation *op, Operation *replacement) override {
    opEvent("replaced", op, [&](Json &json) { json.attribute("by", id(replacement)); });
    ForwardingListener::notifyOperationReplaced(op, replacement);
  }

  void notifyOperationReplaced(Operation *op, ValueRange replacement) override {
    opEvent("replaced", op, [&](Json &json) {
      bool visible = !delayed && !replacement.empty() && replacement.front();
      json.attribute("by", id(visible ? replacement.front().getDefiningOp() : nullptr));
    });
    ForwardingListener::notifyOperationReplaced(op, replacement);
  }

  void notifyOperationErased(Operation *op) override {
    opEvent("erased", op, [&](Json &json) {
      if (delayed)
        return;
      json.attributeArray("users", [&] {
        for (Operation *user : op->getUsers())
          json.value(id(user));
      });
      writeAncestors(json, op->getParentOp());
    });
    ForwardingListener::notifyOperationErased(op);
  }

  void notifyBlockErased(Block *block) override {
    event("block-erased", [&](Json &json) {
      json.attribute("block", id(block));
      if (delayed)
        return;
      json.attributeArray("users", [&] {
        for (Operation *user : block->getUsers())
          json.value(id(user));
      });
      writeAncestors(json, block->getParentOp());
    });
    ForwardingListener::notifyBlockErased(block);
  }

  void notifyPatternBegin(const Pattern &pattern, Operation *op) override {
    beginPattern(pattern.getDebugName(), op);
    ForwardingListener::notifyPatternBegin(pattern, op);
  }

  void notifyPatternEnd(const Pattern &pattern, LogicalResult status) override {
    endPattern(succeeded(status));
    ForwardingListener::notifyPatternEnd(pattern, status);
  }

private:
  struct Contents {
    std::vector<Operation *> ops;
    std::vector<Block *> blocks;

    void add(Operation *op) {
      ops.push_back(op);
      for (Region &region : op->getRegions())
        for (Block &block : region)
          add(&block);
    }
    void add(Block *block) {
      blocks.push_back(block);
      for (Operation &op : *block)
        add(&op);
    }
  };

  struct Attempt {
    std::string pattern;
    Operation *root;
    StringRef rootName;
  };

  /// From 1, in order of first mention; 0 for null.
  int64_t id(const void *pointer) {
    return pointer ? ids.try_emplace(pointer, ids.size() + 1).first->second : 0;
  }

  /// Of all that an op is, except for its place and its regions.
  static uint64_t digest(Operation *op) {
    llvm::hash_code code = llvm::hash_combine(op->getRawDictionaryAttrs(), op->hashProperties());
    for (Value operand : op->getOperands())
      code = llvm::hash_combine(code, operand.getAsOpaquePointer());
    for (Type type : op->getResultTypes())
      code = llvm::hash_combine(code, type);
    for (Block *successor : op->getSuccessors())
      code = llvm::hash_combine(code, successor);
    return size_t(code) >> 12;
  }

  static uint64_t digest(Block *block) {
    llvm::hash_code code = llvm::hash_value(block->getParent());
    for (Operation &op : *block)
      code = llvm::hash_combine(code, &op);
    return code;
  }

  void write(Json &json, const Contents &contents) {
    json.attributeArray("ops", [&] {
      for (Operation *op : contents.ops)
        json.array([&] {
          json.value(id(op));
          json.value(op->getName().getStringRef());
          json.value(int64_t(digest(op)));
        });
    });
    json.attributeArray("blocks", [&] {
      for (Block *block : contents.blocks)
        json.array([&] {
          json.value(id(block));
          json.value(id(block->getParentOp()));
          json.array([&] {
            for (Operation &op : *block)
              json.value(id(&op));
          });
        });
    });
  }

  void writeAncestors(Json &json, Operation *op) {
    json.attributeArray("within", [&] {
      for (; op; op = op->getParentOp())
        json.value(id(op));
    });
  }

  /// What is new, different or gone since the last snapshot.
  void snapshot() {
    Contents all, changed;
    all.add(root);
    ++generation;
    auto sift = [&](auto &from, auto &into) {
      for (auto *each : from) {
        auto [entry, isNew] = digests.try_emplace(each);
        uint64_t now = digest(each);
        if (isNew || entry->second.first != now)
          into.push_back(each);
        entry->second = {now, generation};
      }
    };
    sift(all.ops, changed.ops);
    sift(all.blocks, changed.blocks);
    std::vector<const void *> gone;
    if (digests.size() > all.ops.size() + all.blocks.size())
      for (auto &entry : digests)
        if (entry.second.second != generation)
          gone.push_back(entry.first);
    if (changed.ops.empty() && changed.blocks.empty() && gone.empty())
      return;
    event("snapshot", [&](Json &json) {
      write(json, changed);
      json.attributeArray("gone", [&] {
        for (const void *each : gone) {
          json.value(id(each));
          digests.erase(each);
        }
      });
    });
  }

  /// Most attempts fail and do nothing, so a pattern's begin is written only once something follows it.
  void beginPattern(StringRef name, Operation *op) {
    writeAttempt();
    if (watchesPatterns && !depth)
      snapshot();
    attempt = Attempt{name.str(), op, op->getName().getStringRef()};
    ++depth;
  }

  void endPattern(std::optional<bool> success) {
    if (--depth == 0 && watchesPatterns && (!attempt || success != false))
      snapshot();
    if (attempt && success != true)
      attempt.reset();
    else
      event("pattern-end", [&](Json &json) { json.attribute("success", success.value_or(true)); });
  }

  void writeAttempt() {
    if (std::optional<Attempt> pending = std::exchange(attempt, std::nullopt))
      emit("pattern-begin", [&](Json &json) {
        json.attribute("pattern", pending->pattern);
        json.attribute("op", id(pending->root));
        json.attribute("name", pending->rootName);
      });
  }

  /// The walk driver does not announce its patterns, but it applies each as an action.
  void watchActions() {
    handlesActions = true;
    root->getContext()->registerActionHandler([this](function_ref<void()> run, const tracing::Action &action) {
      if (action.getTag() != "apply-pattern")
        return run();
      std::string text;
      llvm::raw_string_ostream stream(text);
      action.print(stream);
      beginPattern(StringRef(text).split("pattern: ").second.rtrim('`'),
                   llvm::cast<Operation *>(action.getContextIRUnits().front()));
      run();
      endPattern(std::nullopt);
    });
  }

  void event(StringRef name, function_ref<void(Json &)> fields) {
    if (++count > maxEvents) { // a driver that never ends would fill the disk
      if (count == maxEvents + 1)
        emit("truncated", [](Json &) {});
      return;
    }
    writeAttempt();
    emit(name, fields);
  }

  void opEvent(StringRef name, Operation *op, function_ref<void(Json &)> fields) {
    event(name, [&](Json &json) {
      json.attribute("op", id(op));
      json.attribute("name", op->getName().getStringRef());
      fields(json);
    });
  }

  static constexpr size_t maxEvents = 200000;
  static inline RewriterBase::Listener nobody;
  Quarantine quarantine;
  Operation *root;
  bool delayed, watchesPatterns = false, handlesActions = false;
  size_t count = 0, generation = 0, depth = 0;
  std::optional<Attempt> attempt;
  llvm::DenseMap<const void *, int64_t> ids;
  llvm::DenseMap<const void *, std::pair<uint64_t, size_t>> digests;
};
} // namespace mlirfuzz
