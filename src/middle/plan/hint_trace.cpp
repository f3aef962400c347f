// Traces the way to a kernel's hints. A cell's key is that of the first that it meets.
#include <algorithm>
#include <memory>
#include <utility>

#include "base/ir/rewrite.h"
#include "middle/plan/hint_key.h"
#include "middle/plan/mark_tracer.h"

namespace polyc::middle::plan {
namespace {

bool holds_words(const ir::Stmt& stmt) {
  return gives_words(stmt) ||
         std::ranges::any_of(stmt.arms, [](const ir::Arm& arm) { return std::ranges::any_of(arm.body, holds_words); });
}

/// Ends the key wherever no hint can follow.
void end_after_last_hint(const ir::Function& key, ir::Block& block) {
  while (!block.empty() && !holds_words(block.back())) block.pop_back();
  if (!block.empty() && gives_words(block.back()))
    return block.push_back(stmt_like(block.back(), ir::StmtKind::Return));
  if (!block.empty()) {
    for (ir::Arm& arm : block.back().arms) end_after_last_hint(key, arm.body);
  }
  return_group(key, 0, key.span, block);
}

class HintTracer final : public MarkTracer {
 public:
  explicit HintTracer(const TraceInputs& inputs) : MarkTracer(inputs, is_hint) {}

  HintKey trace() {
    function_.doc = "The key of the cell's hint. It only orders the cells, so it may be a guess.";
    trace_kernel();
    if (std::ranges::none_of(function_.body, holds_words))
      return {.obstacle = obstacle_.value_or(Obstacle::Kind::Size)};
    end_after_last_hint(function_, function_.body);
    prune_path(function_, points_to_);
    return {.function = std::make_unique<ir::Function>(std::move(function_)), .is_in_loop = is_in_loop_};
  }

 private:
  /// One whose argument can't be known is passed over, since a later one may serve.
  void take_mark(const ir::Stmt& hint, ir::Block& out) override {
    if (const auto obstacle = values_.obstacle_to(hint.value().operands[0])) return note_obstacle(*obstacle);
    return_words(function_, hint, inputs_.types, out);
    is_in_loop_ |= loops_entered_ != 0;
    paths_.now = {};
  }

  bool is_in_loop_ = false;
};

}  // namespace

HintKey trace_hints(const TraceInputs& inputs) { return HintTracer(inputs).trace(); }

}  // namespace polyc::middle::plan
