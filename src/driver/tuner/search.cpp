// A coordinate search: a few plans far apart, then the neighbours of the best, until no step helps.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstddef>
#include <future>
#include <iterator>
#include <string>
#include <thread>
#include <utility>

#include "base/system/files.h"
#include "base/system/stop.h"
#include "driver/jit/background.h"
#include "driver/jit/fork_delay.h"
#include "driver/jit/program.h"
#include "driver/jit/tuning_files.h"
#include "driver/tuner/candidates.h"
#include "driver/tuner/standings.h"
#include "driver/tuner/tune.h"
#include "driver/tuner/workload.h"
#include "middle/tuning/apply.h"
#include "poly/host/launch.h"

namespace polyc::jit {
namespace {

constexpr int kMaxSteps = 5;
/// As multiples of the best time. A seed gets a step unless it is hopeless, and more while it is promising.
constexpr double kHopeless = 1.3;
constexpr double kPromising = 1.1;

/// How often a plan is timed: as often as fits the time, within bounds.
struct TimingBudget {
  double milliseconds;
  double min_runs;
  double max_runs;

  int runs_of(double each) const { return static_cast<int>(std::clamp(milliseconds / each, min_runs, max_runs)); }
};
constexpr TimingBudget kHeats = {10, 3, 15};
constexpr TimingBudget kFinal = {20, 5, 41};

double median_of(std::vector<double> times) {
  constexpr double kShortest = 1e-6;
  const auto middle = times.begin() + static_cast<std::ptrdiff_t>(times.size() / 2);
  std::ranges::nth_element(times, middle);
  return std::max(*middle, kShortest);
}

double to_four_digits(double value) {
  const std::string text = fmt::format("{:.4g}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

class Search {
 public:
  Search(const TuneRequest& request, const std::function<void(const TuneProgress&)>& report)
      : request_(request), report_(report), options_(untuned_options(request)), device_(request.stream.device()) {}

  TuneResult run() {
    const Program untuned = Program::from_text(request_.path, request_.text, options_);
    const Overload& overload = untuned.overloads().at(request_.overload);
    check_arguments(untuned.kernel(request_.overload));
    subject_ = examine();
    const SearchSpace space = {subject_.asked, subject_.plan, device_.is_cuda(), subject_.traits.has_variants,
                               std::ranges::any_of(overload.params, &Parameter::is_per_cell)};

    Workload workload(request_, overload);
    std::vector<Plan> seeds = space.seeds();
    if (device_.is_cuda()) seeds.push_back(modelled_plan());
    try_plans(seeds, workload);
    for (int step = 0; step < kMaxSteps; ++step) {
      std::vector<Plan> plans;
      for (const Plan& leader : standings_.leaders(step == 0 ? kHopeless : kPromising)) {
        std::ranges::copy(space.neighbours(leader), std::back_inserter(plans));
      }
      try_plans(plans, workload);
    }
    return result(hold_final(workload));
  }

 private:
  static CompileOptions untuned_options(const TuneRequest& request) {
    CompileOptions options = request.options;
    options.tuning.reset();
    options.plans.clear();
    options.with_tests = false;
    options.warnings_are_errors = false;
    return options;
  }

  KernelReport examine() const {
    CompileOptions options = options_;
    options.goal = Goal::Explanation;
    Compilation compilation = compute_in_background([path = request_.path, text = request_.text, options] {
      const ForkDelay delay;
      return compile(path, text, read_source, options);
    });
    if (compilation.internal_error) throw InternalError(*compilation.internal_error);
    if (request_.overload >= compilation.kernels.size()) throw poly::Error("the program changed while it was tuned");
    KernelReport& kernel = compilation.kernels[request_.overload];
    if (kernel.traits.prints) {
      throw poly::Error(
          fmt::format("`{}` would print in every trial; take out its `println!` to tune it", kernel.name));
    }
    return std::move(kernel);
  }

  /// What `auto` would give, which tuning must never lose to.
  Plan modelled_plan() const {
    CompileOptions options = options_;
    options.defaults.schedule = options.defaults.schedule.value_or(Schedule::Auto);
    return Program::from_text(request_.path, request_.text, options).overloads()[request_.overload].plan;
  }

  /// Also finds which instance of the kernel will run, so that only that one is compiled ahead.
  void check_arguments(const poly::Kernel& kernel) {
    if (request_.arguments.size() != kernel.param_count) throw poly::Error("the kernel takes other arguments");
    std::vector<poly::Argument> arguments = request_.arguments;
    layout_ = poly::detail::bind_all(kernel, device_, request_.space, arguments.data());
    if (request_.space.empty()) throw poly::Error("the space is empty, so there is nothing to time");
  }

  /// Null if the kernel can't have that plan, as when it has no key to regroup by.
  const poly::Kernel* build(const Plan& plan) const {
    CompileOptions options = options_;
    if (plan != subject_.plan) options.plans[subject_.name] = plan;
    const Program program = Program::from_text(request_.path, request_.text, options);
    if (program.overloads()[request_.overload].plan != plan) return nullptr;
    program.prepare(request_.overload, device_.ordinal(), layout_);
    return &program.kernel(request_.overload);
  }

  /// All are compiled before any is timed, since busy cores would disturb the times.
  void try_plans(const std::vector<Plan>& wanted, Workload& workload) {
    std::vector<Plan> plans;
    for (const Plan& plan : wanted) {
      if (std::ranges::find(seen_, plan) == seen_.end()) plans.push_back(seen_.emplace_back(plan));
    }
    progress_.planned += plans.size();
    std::vector<std::future<const poly::Kernel*>> kernels = build_all(plans);
    for (std::size_t i = 0; i < plans.size(); ++i) {
      enter(plans[i], kernels[i], workload);
      ++progress_.timed;
      tell();
    }
  }

  std::vector<std::future<const poly::Kernel*>> build_all(const std::vector<Plan>& plans) {
    std::vector<std::packaged_task<const poly::Kernel*()>> tasks;
    std::vector<std::future<const poly::Kernel*>> kernels;
    for (const Plan& plan : plans) kernels.push_back(tasks.emplace_back([&] { return build(plan); }).get_future());

    std::atomic<std::size_t> next = 0;
    std::vector<std::jthread> workers(
        std::min<std::size_t>(plans.size(), std::max(std::thread::hardware_concurrency(), 1U)));
    for (std::jthread& worker : workers) {
      worker = std::jthread([&](const std::stop_token& stop) {
        const StopScope stoppable(stop);
        const poly::detail::InterruptScope interruptible(StopScope::check);
        for (std::size_t i = next++; i < tasks.size() && !stop.stop_requested(); i = next++) tasks[i]();
      });
    }
    for (const auto& kernel : kernels) {
      tell();
      wait_interruptibly(kernel);
      ++progress_.compiled;
    }
    return kernels;
  }

  /// The first to enter is the untuned plan, whose failures are the user's to hear of.
  void enter(const Plan& plan, std::future<const poly::Kernel*>& built, Workload& workload) {
    Contender contender = {{plan}};
    const bool is_reference = standings_.is_empty();
    try {
      contender.kernel = built.get();
      if (contender.kernel == nullptr) return;
      const double warm_up = workload.run(*contender.kernel);
      is_reference ? workload.keep_as_reference() : judge(contender, workload.differences());
      if (contender.is_sound()) contender.milliseconds = time_heat(*contender.kernel, warm_up, workload);
    } catch (const poly::Error& failure) {
      if (is_reference) throw;
      const std::string_view text = failure.what();
      contender.verdict = Trial::Verdict::Failed;
      contender.remark = text.substr(0, text.find('\n'));
    }
    standings_.add(std::move(contender));
  }

  double time_heat(const poly::Kernel& kernel, double warm_up, Workload& workload) {
    // On a GPU, a first launch costs well under this much more than the next.
    constexpr double kMostForWarmingUp = 2;
    const Contender* best = standings_.fastest();
    const bool is_hopeless = best != nullptr && warm_up > (kHopeless * best->milliseconds) + kMostForWarmingUp;
    if (is_hopeless && device_.is_cuda()) return warm_up;
    std::vector<double> times(kHeats.runs_of(warm_up));
    for (double& time : times) time = workload.run(kernel);
    return median_of(std::move(times));
  }

  void judge(Trial& trial, const std::vector<Workload::Difference>& differences) const {
    const tuning::Traits& traits = subject_.traits;
    for (const auto& [param, element] : differences) {
      if (!traits.all_varies && !(traits.atomics_vary && param->properties().is_atomic())) {
        trial.verdict = Trial::Verdict::Differs;
        trial.remark = fmt::format("{}[{}]", param->name, element);
        return;
      }
      trial.verdict = Trial::Verdict::Allowed;
      trial.remark = subject_.asked.fp == FloatMode::Fast ? "fp is fast" : "order of atomics";
    }
  }

  /// The best few take turns, so that a change of clocks or a busy neighbour hits them alike.
  const Contender& hold_final(Workload& workload) {
    const std::vector<Contender*> finalists = standings_.finalists(kPromising);
    std::vector<std::vector<double>> times(finalists.size());
    for (int round = kFinal.runs_of(finalists[0]->milliseconds); round > 0; --round) {
      for (std::size_t i = 0; i < finalists.size(); ++i) times[i].push_back(workload.run(*finalists[i]->kernel));
      tell();
    }
    for (std::size_t i = 0; i < finalists.size(); ++i) finalists[i]->milliseconds = median_of(std::move(times[i]));
    return *standings_.favourite(finalists);
  }

  TuneResult result(const Contender& winner) {
    TuneResult result = {.winner = {.source = tuning::source_name(request_.path),
                                    .kernel = subject_.name,
                                    .card = card_of(device_),
                                    .fingerprint = subject_.fingerprint,
                                    .plan = winner.plan,
                                    .space = request_.space.size(),
                                    .milliseconds = to_four_digits(winner.milliseconds),
                                    .untuned_milliseconds = to_four_digits(standings_.untuned().milliseconds)},
                         .untuned = subject_.plan};
    result.trials = standings_.trials();
    return result;
  }

  void tell() {
    if (!report_) return;
    progress_.best = standings_.fastest();
    report_(progress_);
  }

  const TuneRequest& request_;
  const std::function<void(const TuneProgress&)>& report_;
  CompileOptions options_;
  poly::Device device_;
  poly::device::Layout layout_ = {};
  KernelReport subject_;
  std::vector<Plan> seen_;
  Standings standings_{device_.is_cuda()};
  TuneProgress progress_;
};

}  // namespace

TuneResult tune(const TuneRequest& request, const std::function<void(const TuneProgress&)>& report) {
  if (request.stream.is_captured()) throw poly::Error(kNoTuningUnderCapture);
  return Search(request, report).run();
}

}  // namespace polyc::jit
