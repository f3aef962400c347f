// Decides at which of the choices on its way a key ends, and what the key is then worth.
#pragma once

#include <set>
#include <vector>

#include "base/ir/ir.h"
#include "middle/analysis/costs.h"
#include "middle/plan/call_site.h"
#include "middle/plan/groups.h"
#include "middle/plan/key.h"
#include "middle/plan/paths.h"

namespace polyc::middle::plan {

/// Selectors that are the same in every cell, but that only some cells reach.
using OptionalCalls = std::set<const CallSite*>;

class Choices {
 public:
  /// The key ends at those in `wanted`, and goes on past the other optional calls.
  Choices(ir::Function& key, Costs& costs, OptionalCalls wanted);

  /// Whether the trace goes on past `choice`, because it can't tell apart the cells that reach it.
  bool passes_by(const ir::Stmt& choice, const CallContext& at, const Paths& paths);
  /// Adds the statements that end the key with the group of the variant that `choice` calls.
  void end_at(const ir::Stmt& choice, const CallContext& at, ir::Block& out);
  /// Adds a statement by which the key remembers `call`, of a fixed variant, as the last on `path`.
  void note_call(const ir::Stmt& call, Path& path, ir::Block& out);
  /// The first one counts.
  void note_obstacle(Obstacle obstacle, Span selector);

  /// Those that the trace passed, unless it then came to a selector that differs between cells.
  OptionalCalls passed_in_vain() const { return has_varying_selector_ ? OptionalCalls() : passed_; }
  /// `last` is the path that reaches no choice.
  Key finish(const Path& last);

 private:
  ir::Function& function_;
  Costs& costs_;
  Groups groups_;
  OptionalCalls wanted_;
  OptionalCalls passed_;
  std::vector<CallSite*> uniform_calls_;  ///< Choices that all cells make, and with one variant.
  Key key_;
  double costliest_fixed_ = 0;
  bool has_uniform_selector_ = false;  ///< Among `uniform_calls_`.
  bool has_varying_selector_ = false;
};

}  // namespace polyc::middle::plan
