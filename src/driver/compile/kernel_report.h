#pragma once

#include <string>
#include <vector>

#include "base/model/kernel.h"
#include "base/support/span.h"
#include "middle/explain/loop_checks.h"
#include "middle/tuning/traits.h"

namespace polyc {

namespace ir {
struct Module;
}

/// What `polyc explain` and `polyc tune` learn of one overload of a kernel.
struct KernelReport {
  std::string name;
  Span name_span;
  KernelOptions asked;
  Plan plan;
  std::string reason;
  std::string fingerprint;
  tuning::Traits traits;
  std::vector<explain::LoopCheck> loop_checks;
};

/// With what only the concrete form of a module shows.
std::vector<KernelReport> begin_reports(const ir::Module& module, const std::vector<std::string>& fingerprints);
/// Adds the rest, from its last form.
void finish_reports(std::vector<KernelReport>& reports, const ir::Module& module, const Sources& sources);

}  // namespace polyc
