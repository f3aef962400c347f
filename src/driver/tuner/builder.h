#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "driver/compile/kernel_report.h"
#include "driver/jit/program.h"
#include "driver/tuner/tune.h"

namespace polyc::jit {

/// A kernel under one plan.
struct Build {
  Plan plan;
  std::optional<Program> program = {};
  std::exception_ptr failure = {};  ///< If it couldn't be compiled.
};

/// Compiles the kernel of a request under other plans, on all cores.
class Builder {
 public:
  /// `subject` is what `options` give. `report` is called often, on the calling thread.
  Builder(const TuneRequest& request, const CompileOptions& options, const KernelReport& subject,
          poly::device::Layout layout, std::function<void()> report)
      : request_(request), options_(options), subject_(subject), layout_(layout), report_(std::move(report)) {}

  static std::size_t cores();

  /// Each plan is completed, as a compilation does it. Left out are those that then run as an earlier one does, or go
  /// against what was asked for.
  std::vector<Build> build_new(std::span<const Plan> plans);
  /// With `counts_lanes`.
  std::vector<Build> build_counting(std::span<const Plan> plans) const;

  /// Throws its failure.
  const poly::Kernel& kernel_of(const Build& build) const;

 private:
  std::vector<Build> translate(std::span<const Plan> plans, bool counts_lanes) const;
  bool admit(Build& build);
  void prepare(std::vector<Build>& builds) const;
  void for_each_in_parallel(std::vector<Build>& builds, const std::function<void(Build&)>& step) const;

  const TuneRequest& request_;
  const CompileOptions& options_;
  const KernelReport& subject_;
  poly::device::Layout layout_;
  std::function<void()> report_;
  /// The digest of each code, with what a launch adds to it: the cells of a block, and how widely it sorts.
  std::set<std::tuple<std::string, unsigned, Sort>> known_;
};

}  // namespace polyc::jit
