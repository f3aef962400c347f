// Traces the ways to some calls of a kernel, its *marks*. It runs the loops that those need, and enters a loop that
// holds one for its first round.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <unordered_map>

#include "middle/plan/tracer.h"

namespace polyc::middle::plan {

using IsMark = bool (*)(const ir::Stmt&);

/// Finds marks at any depth, in callees too.
class MarkFinder {
 public:
  explicit MarkFinder(IsMark is_mark) : is_mark_(is_mark) {}

  bool is_mark(const ir::Stmt& stmt) const { return is_mark_(stmt); }
  bool leads_to_mark(const ir::Stmt& stmt);
  bool leads_to_mark(const ir::Block& block);

 private:
  IsMark is_mark_;
  std::unordered_map<const ir::Function*, bool> in_function_;
};

class MarkTracer : public Tracer {
 public:
  MarkTracer(const TraceInputs& inputs, IsMark is_mark) : Tracer(inputs), marks_(is_mark) {}

 protected:
  virtual void take_mark(const ir::Stmt& mark, ir::Block& out) = 0;

  void note_obstacle(Obstacle why) { obstacle_ = obstacle_.value_or(why.kind); }

  std::optional<Obstacle::Kind> obstacle_;
  std::size_t loops_entered_ = 0;  ///< For their first rounds, around this point.

 private:
  bool take(const ir::Stmt& stmt, CallContext& at, ir::Block& out) final;
  bool leads_to_group(const ir::Stmt& stmt, const CallContext& at) final;
  const ir::Arm* arm_to_guess(const ir::Stmt& stmt, Obstacle why, const CallContext& at, ir::Block& out) final;
  void note_too_long(Obstacle why, ir::Block& /*out*/) final { note_obstacle(why); }
  void trace_loop(const ir::Stmt& loop, const CallContext& at, ir::Block& out) final;

  bool passes_own_element(const ir::Stmt& stmt) const;
  void pass_copy(const ir::Stmt& stmt, const CallContext& at, ir::Block& out);
  void trace_first_round(const ir::Stmt& loop, const CallContext& at, ir::Block& out);
  std::optional<Obstacle> trace_all_rounds(const ir::Stmt& loop, const CallContext& at, ir::Block& out);

  MarkFinder marks_;
  std::map<ir::LabelId, Path> heads_;  ///< Of the loops that the key runs: what holds there, by all the ways.
};

/// Gives a key that a `MarkTracer` made its guards, and a limit on the rounds of its loops.
void make_harmless(ir::Function& key, Types& types);

}  // namespace polyc::middle::plan
