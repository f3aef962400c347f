#include "driver/tuner/builder.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <stop_token>
#include <thread>

#include "base/system/stop.h"
#include "driver/jit/background.h"
#include "middle/tuning/apply.h"

namespace polyc::jit {

std::size_t Builder::cores() { return std::max(std::thread::hardware_concurrency(), 1U); }

std::vector<Build> Builder::build_new(std::span<const Plan> plans) {
  std::vector<Build> builds;
  for (Build& build : translate(plans, false)) {
    if (build.failure || admit(build)) builds.push_back(std::move(build));
  }
  prepare(builds);
  return builds;
}

std::vector<Build> Builder::build_counting(std::span<const Plan> plans) const {
  std::vector<Build> builds = translate(plans, true);
  prepare(builds);
  return builds;
}

const poly::Kernel& Builder::kernel_of(const Build& build) const {
  if (build.failure) std::rethrow_exception(build.failure);
  return build.program.value().kernel(request_.overload);
}

std::vector<Build> Builder::translate(std::span<const Plan> plans, bool counts_lanes) const {
  std::vector<Build> builds;
  for (const Plan& plan : plans) builds.push_back({plan});
  for_each_in_parallel(builds, [&](Build& build) {
    CompileOptions options = options_;
    options.counts_lanes = counts_lanes;
    options.plans[subject_.name] = build.plan;
    build.program = Program::from_text(request_.path, request_.text, options);
  });
  return builds;
}

bool Builder::admit(Build& build) {
  const Program& program = build.program.value();
  const Plan& completed = program.overloads()[request_.overload].plan;
  // A named size that had to give way stays as it was named, or else no build would take the plan from a file.
  if (tuning::respects(completed, subject_.asked)) {
    build.plan = completed;
  } else if (completed.phases != build.plan.phases || completed.tile != build.plan.tile) {
    return false;
  }
  const std::string code = program.code_digest(request_.stream.device().ordinal());
  return known_.emplace(code, completed.cells_per_block(), completed.sort).second;
}

void Builder::prepare(std::vector<Build>& builds) const {
  const int device = request_.stream.device().ordinal();
  for_each_in_parallel(builds, [&](const Build& build) {
    if (!build.failure) build.program.value().prepare(request_.overload, device, layout_);
  });
}

void Builder::for_each_in_parallel(std::vector<Build>& builds, const std::function<void(Build&)>& step) const {
  std::vector<std::promise<void>> ends(builds.size());
  std::atomic<std::size_t> next = 0;
  std::stop_source stop;
  const auto work = [&] {
    const StopScope stoppable(stop.get_token());
    const poly::detail::InterruptScope interruptible(StopScope::check);
    for (std::size_t i = next++; i < builds.size() && !stop.stop_requested(); i = next++) {
      try {
        step(builds[i]);
      } catch (...) {
        builds[i].failure = std::current_exception();
      }
      ends[i].set_value();
    }
  };
  std::vector<std::future<void>> ended;
  for (std::promise<void>& end : ends) ended.push_back(end.get_future());
  std::vector<std::jthread> workers;
  try {
    while (workers.size() < std::min(builds.size(), cores())) workers.emplace_back(work);
    for (const std::future<void>& end : ended) {
      report_();
      wait_interruptibly(end);
    }
  } catch (...) {
    stop.request_stop();
    throw;
  }
}

}  // namespace polyc::jit
