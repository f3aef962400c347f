#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/model/kernel.h"
#include "base/support/span.h"
#include "middle/explain/idling.h"
#include "middle/explain/loop_checks.h"
#include "middle/explain/row_walks.h"
#include "middle/tuning/traits.h"

namespace polyc {

namespace ir {
struct Module;
}

/// What `polyc explain`, `polyc tune` and the editor learn of one overload of a kernel.
struct KernelReport {
  std::string name;
  Span name_span;
  KernelOptions asked;
  Plan plan;
  std::string reason;
  std::optional<Plan> twin_plan;
  std::string hint_verdict;
  std::string stencil;               ///< What is done about its interior, if it has one.
  std::string joins;                 ///< How its cells' values are joined, if it reduces or appends.
  std::vector<std::string> atomics;  ///< What becomes of the updates of each buffer.
  std::vector<std::string> moves;    ///< Of the per-cell arguments that don't simply stay where they lie.
  std::string fingerprint;
  tuning::Traits traits;
  std::vector<explain::RowWalk> row_walks;
  std::vector<explain::LoopCheck> loop_checks;
  explain::Idling idling;
};

/// With what only the concrete form of a module shows.
std::vector<KernelReport> begin_reports(const ir::Module& module, const std::vector<std::string>& fingerprints);
/// For the passes, which then give each of `reports` its `idling`.
middle::cut::Observer observer_for(std::vector<KernelReport>& reports);
/// Adds the rest, from its last form.
void finish_reports(std::vector<KernelReport>& reports, const ir::Module& module, const Sources& sources);

}  // namespace polyc
