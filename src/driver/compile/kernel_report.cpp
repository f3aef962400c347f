#include "driver/compile/kernel_report.h"

#include <fmt/core.h>

#include <cstddef>

#include "base/ir/module.h"
#include "middle/combine/shape.h"
#include "middle/plan/joins.h"
#include "middle/plan/moves.h"
#include "middle/plan/tiles.h"

namespace polyc {

std::vector<KernelReport> begin_reports(const ir::Module& module, const std::vector<std::string>& fingerprints) {
  std::vector<KernelReport> reports;
  reports.reserve(module.kernels.size());
  for (const ir::Kernel& kernel : module.kernels) {
    reports.push_back({.name = kernel.overload_name(),
                       .name_span = kernel.function->source.def->span,
                       .asked = kernel.asked,
                       .fingerprint = fingerprints[reports.size()],
                       .traits = tuning::traits_of(kernel),
                       .row_walks = explain::find_row_walks(kernel)});
  }
  return reports;
}

middle::cut::Observer observer_for(std::vector<KernelReport>& reports) {
  return [next = reports.begin()](const middle::cut::Decision& decision) mutable {
    next++->idling = explain::find_idling(decision);
  };
}

void finish_reports(std::vector<KernelReport>& reports, const ir::Module& module, const Sources& sources) {
  for (std::size_t i = 0; i < reports.size(); ++i) {
    const ir::Kernel& kernel = module.kernels[i];
    reports[i].plan = kernel.plan;
    if (kernel.twin != nullptr) reports[i].twin_plan = kernel.twin->plan;
    reports[i].reason =
        kernel.tuned_for.empty() ? kernel.reason : "it was the fastest when tuned for " + kernel.tuned_for;
    reports[i].hint_verdict = kernel.hint_verdict;
    if (kernel.has_joins()) {
      reports[i].joins =
          kernel.entry.value().joins_in_block
              ? "each block joins its own cells' values"
              : fmt::format("each cell stores {} bytes, which later grids join", middle::plan::joined_bytes(kernel));
    }
    reports[i].stencil = middle::plan::describe_stencil(kernel);
    reports[i].atomics = middle::combine::describe_atomics(kernel);
    reports[i].moves = middle::plan::describe_moves(kernel);
    reports[i].loop_checks = explain::find_loop_checks(kernel, sources);
  }
}

}  // namespace polyc
