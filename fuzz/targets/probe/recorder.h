// Writes what a rewriter tells its listener, and what really happens to the IR, to standard error.
// It judges nothing. docs/listeners.md describes the format.
#pragma once

#include "looks.h"

#include "mlir/IR/Action.h"
#include "mlir/IR/BuiltinAttributes.h"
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
  static inline Recorder *active = nullptr;

  /// A `delayed` driver reports after the fact, when only the name of an op is safe to read.
  Recorder(StringRef driver, Operation *root, OpBuilder::Listener *next, bool delayed = false)
      : ForwardingListener(next ? next : &nobody), root(root), delayed(delayed), isGreedy(driver == "greedy"),
        isWalk(driver == "walk") {
    active = this;
    size_t size = 0;
    root->walk([&](Operation *op) { size += 1 + op->getNumRegions(); });
    isLarge = size > mostWatched && driver != "cse";
    stride = size / 50;
    for (Operation *op = root; op; op = op->getParentOp())
      if (auto given = op->getAttrOfType<DenseI64ArrayAttr>("mlirfuzz.watch"))
        watchedSteps = given.asArrayRef();
    emit("begin", [&](Json &json) {
      json.attribute("version", 2);
      json.attribute("driver", driver);
      json.attribute("delayed", delayed);
      json.attribute("root", id(root));
      if (isLarge && !delayed)
        json.attribute("large", true);
    });
    look();
    if (isWalk)
      watchActions();
  }

  ~Recorder() override { active = nullptr; }

  void finish(function_ref<void(Json &)> fields = [](Json &) {}) {
    if (isWalk)
      root->getContext()->registerActionHandler(nullptr);
    abandonFold();
    look();
    emit("end", fields);
  }

  /// The driver goes round in circles, and gets no more rewrites.
  bool isStopped = false;

  /// Around each call of an op's folder. Only the greedy driver's own are steps.
  LogicalResult fold(Operation *op, SmallVectorImpl<OpFoldResult> &results, function_ref<LogicalResult()> run) {
    if (isGreedy && !isInFolder)
      abandonFold();
    if (!isGreedy || !open.empty())
      return run();
    if (isStopped)
      return failure();
    begin(Attempt{"", op, op->getName().getStringRef(), /*isFold=*/true});
    isInFolder = true;
    LogicalResult result = run();
    isInFolder = false;
    if (failed(result))
      end(false);
    else // it is whole once the driver has announced the change, or has replaced the op
      folded = op, isFoldedInPlace = results.empty();
    return result;
  }

  /// Around each search for a pattern. The walk driver announces none, and only here does their result show.
  template <typename Run> std::optional<LogicalResult> applyPatterns(Operation *op, Run run) {
    if (isStopped && open.empty())
      return failure();
    seesSearches = true;
    if (!hasFoldFailed)
      failedOn = nullptr;
    if (!isWalk || !open.empty())
      return std::nullopt;
    return run([&](const Pattern &pattern) { return beginPattern(pattern.getDebugName(), op), true; },
               [&](const Pattern &) { end(false); }, [&](const Pattern &) { return end(true), success(); });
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
    if (op == folded && isFoldedInPlace)
      end(true);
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
    Operation *holder = op;
    while (folded && holder && holder != folded)
      holder = holder->getParentOp();
    if (!holder) // the driver has gone on to dead code, which may hold the op that it could not fold
      abandonFold();
    if (op == folded && !isFoldedInPlace)
      end(true, /*leaving=*/op);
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
    end(succeeded(status));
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
    bool isFold = false;
  };

  /// An attempt that has begun. A conversion makes some within others.
  struct Open {
    bool isFold;
    std::optional<uint64_t> before; // the fingerprint, if it is watched
  };

  /// From 1, in order of first mention; 0 for null.
  int64_t id(const void *pointer) {
    return pointer ? ids.try_emplace(pointer, ids.size() + 1).first->second : 0;
  }

  /// Of all that an op is, except for its place and its regions.
  static uint64_t digest(Operation *op) {
    llvm::hash_code code = llvm::hash_combine(attributesOf(op), op->hashProperties());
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
      if (isLarge)
        json.attributeArray("steps", [&] { json.value(lookedAt), json.value(step); });
      json.attributeArray("gone", [&] {
        for (const void *each : gone) {
          json.value(id(each));
          digests.erase(each);
        }
      });
    });
  }

  /// A snapshot, if anything has changed.
  void look() {
    uint64_t now = fingerprintOf(root);
    if (std::exchange(seen, now) != now)
      snapshot();
    lookedAt = step;
  }

  /// Each look takes a walk of the IR. Large IR gets one now and then, and at each step that is asked for.
  bool isWatched() const {
    bool isAsked = false;
    for (size_t i = 0; i + 1 < watchedSteps.size(); i += 2)
      isAsked |= watchedSteps[i] <= step && step <= watchedSteps[i + 1];
    return !delayed && (!isLarge || isAsked);
  }

  /// Gives the error, if the IR was valid when it was last verified and no longer is.
  std::optional<std::string> newError(uint64_t fingerprint) {
    if (!isGreedy || std::exchange(verified, fingerprint) == fingerprint)
      return std::nullopt;
    std::optional<std::string> error = errorIn(root);
    return std::exchange(isValid, !error) ? error : std::nullopt;
  }

  void beginPattern(StringRef name, Operation *op) {
    abandonFold();
    begin(Attempt{name.str(), op, op->getName().getStringRef()});
  }

  /// Most attempts fail and do nothing, so a begin is written only once something follows it.
  void begin(Attempt next) {
    writeAttempt();
    bool isOutermost = open.empty();
    step += isOutermost;
    std::optional<uint64_t> before;
    if (isWatched() && isOutermost) {
      // Between its attempts on one op, a driver does nothing.
      if (next.isFold || !seesSearches || next.root != failedOn || count != countAtFailure)
        look();
      before = seen;
      newError(seen);
    } else if (isWatched()) {
      before = fingerprintOf(root);
    } else if (isOutermost && !delayed && step >= lookedAt + stride) {
      look();
    }
    failedOn = nullptr;
    open.push_back({next.isFold, before});
    attempt = std::move(next);
  }

  /// An op that is `leaving` is replaced already, and is about to be erased.
  void end(std::optional<bool> success, Operation *leaving = nullptr) {
    if (open.empty())
      return event("pattern-end", [&](Json &json) { json.attribute("success", success.value_or(true)); });
    auto [isFold, before] = open.back();
    bool isOutermost = open.size() == 1;
    if (before && isOutermost)
      look();
    bool changed = before && (leaving || *before != (isOutermost ? seen : fingerprintOf(root)));
    open.pop_back();
    folded = nullptr;
    if (attempt && success != true && !changed) {
      failedOn = before && isOutermost ? attempt->root : nullptr;
      countAtFailure = count, hasFoldFailed = isFold;
      return attempt.reset();
    }
    std::optional<uint64_t> state;
    if (isGreedy && success == true) {
      Block *block = leaving ? leaving->getBlock() : nullptr;
      Block::iterator place = block ? std::next(leaving->getIterator()) : Block::iterator();
      if (block)
        leaving->remove();
      writeAttempt(); // the verifier may crash
      if (std::optional<std::string> error = before ? newError(block ? fingerprintOf(root) : seen) : std::nullopt)
        event("invalid", [&](Json &json) { json.attribute("error", llvm::json::fixUTF8(*error)); });
      state = countState(before && !changed);
      if (block)
        block->getOperations().insert(place, leaving);
    }
    event(isFold ? "fold-end" : "pattern-end", [&](Json &json) {
      json.attribute("success", success.value_or(true));
      if (before && success)
        json.attribute("changed", changed);
      if (state)
        json.attribute("state", int64_t(*state));
      if (isLarge)
        json.attribute("step", step);
    });
  }

  /// The driver could not make a constant of what the folder gave, and has gone on. What has changed since is its own.
  void abandonFold() {
    if (!folded)
      return;
    open.back().before.reset();
    end(std::nullopt);
  }

  /// A rewrite that does nothing may come once for each op and iteration. One that does something has to get further.
  std::optional<uint64_t> countState(bool isIdle) {
    if (isLarge && ++rewrites < 5 * digests.size())
      return std::nullopt;
    uint64_t state = stateOf(root);
    isStopped |= (visits[state] += isIdle ? 1.0 / digests.size() : 1) > mostVisits;
    return state;
  }

  void writeAttempt() {
    if (std::optional<Attempt> pending = std::exchange(attempt, std::nullopt))
      emit(pending->isFold ? "fold-begin" : "pattern-begin", [&](Json &json) {
        if (!pending->isFold)
          json.attribute("pattern", pending->pattern);
        json.attribute("op", id(pending->root));
        json.attribute("name", pending->rootName);
      });
  }

  /// Where a tool's calls do not reach `applyPatterns`, the walk driver still applies each pattern as an action.
  void watchActions() {
    root->getContext()->registerActionHandler([this](function_ref<void()> run, const tracing::Action &action) {
      if (seesSearches || action.getTag() != "apply-pattern")
        return run();
      std::string text;
      llvm::raw_string_ostream stream(text);
      action.print(stream);
      beginPattern(StringRef(text).split("pattern: ").second.rtrim('`'),
                   llvm::cast<Operation *>(action.getContextIRUnits().front()));
      run();
      end(std::nullopt);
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

  static constexpr size_t maxEvents = 200000, mostWatched = 1000, mostVisits = 24;
  static inline RewriterBase::Listener nobody;
  Quarantine quarantine;
  Operation *root, *folded = nullptr, *failedOn = nullptr;
  bool delayed, isGreedy, isWalk, isLarge;
  bool isInFolder = false, hasFoldFailed = false, isFoldedInPlace = false, seesSearches = false, isValid = false;
  size_t count = 0, countAtFailure = 0, generation = 0, rewrites = 0;
  int64_t step = 0, lookedAt = 0, stride; // a step is an attempt that lies within no other
  uint64_t seen = 0, verified = 0;        // fingerprints
  ArrayRef<int64_t> watchedSteps;         // the first and the last of each range
  std::optional<Attempt> attempt;
  std::vector<Open> open;
  llvm::DenseMap<uint64_t, double> visits;
  llvm::DenseMap<const void *, int64_t> ids;
  llvm::DenseMap<const void *, std::pair<uint64_t, size_t>> digests;
};
} // namespace mlirfuzz
