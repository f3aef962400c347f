// A coordinate search: a few plans far apart, then the neighbours of the best, until no step helps.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "base/system/files.h"
#include "driver/jit/background.h"
#include "driver/jit/fork_delay.h"
#include "driver/jit/program.h"
#include "driver/jit/tuning_files.h"
#include "driver/tuner/builder.h"
#include "driver/tuner/busy_lanes.h"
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
      : request_(request),
        report_(report),
        options_(untuned_options(request)),
        device_(request.stream.device()),
        limit_(request.time_limit) {}

  TuneResult run() {
    const Program untuned = Program::from_text(request_.path, request_.text, options_);
    const Overload& overload = untuned.overloads().at(request_.overload);
    check_arguments(untuned.kernel(request_.overload));
    subject_ = examine();
    const SearchSpace space = {subject_.asked, subject_.plan, device_.is_cuda(), subject_.traits.has_variants,
                               std::ranges::any_of(overload.params, &Parameter::is_per_cell)};
    builder_.emplace(request_, options_, subject_, layout_, [this] { tell(); });

    tell();
    Workload workload(request_, overload);
    if (!limit_.allows([&] { explore(space, workload); })) is_complete_ = false;
    if (standings_.is_empty()) return result(nullptr);

    const std::vector<Contender*> finalists = standings_.finalists(kPromising);
    limit_.allows([&] { hold_final(finalists, workload); });
    Contender& winner = *standings_.favourite(finalists);
    limit_.allows([&] { count_lanes(standings_.landmarks(winner), workload); });
    return result(&winner);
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

  /// Also finds which instance of the kernel will run, so that only that one is compiled ahead.
  void check_arguments(const poly::Kernel& kernel) {
    if (request_.arguments.size() != kernel.param_count) throw poly::Error("the kernel takes other arguments");
    std::vector<poly::Argument> arguments = request_.arguments;
    layout_ = poly::detail::bind_all(kernel, device_, request_.space.space(), arguments.data());
    if (request_.space.space().empty()) throw poly::Error("the space is empty, so there is nothing to time");
  }

  void explore(const SearchSpace& space, Workload& workload) {
    try_plans(space.seeds(), workload);
    for (int step = 0; step < kMaxSteps && !standings_.is_empty(); ++step) {
      std::vector<Plan> plans;
      for (const Plan& leader : standings_.leaders(step == 0 ? kHopeless : kPromising)) {
        std::ranges::copy(space.neighbours(leader), std::back_inserter(plans));
      }
      try_plans(plans, workload);
    }
  }

  /// A batch is compiled before any of it is timed, since busy cores would disturb the times.
  void try_plans(const std::vector<Plan>& wanted, Workload& workload) {
    std::vector<Plan> plans;
    for (const Plan& plan : wanted) {
      if (std::ranges::find(seen_, plan) == seen_.end()) plans.push_back(seen_.emplace_back(plan));
    }
    planned_ += plans.size();
    for (std::span<const Plan> left = plans; !left.empty();) {
      if (!standings_.is_empty() && limit_.seconds_to_search() <= 0) {
        is_complete_ = false;
        return;
      }
      const double start = limit_.seconds_used();
      const std::span<const Plan> batch = left.first(batch_size(left.size()));
      left = left.subspan(batch.size());
      const std::vector<Build> builds = builder_.value().build_new(batch);
      planned_ -= batch.size() - builds.size();
      for (const Build& build : builds) {
        enter(build, workload);
        if (standings_.is_empty()) return;
        tell();
      }
      if (!builds.empty()) seconds_per_plan_ = (limit_.seconds_used() - start) / static_cast<double>(builds.size());
    }
  }

  /// A batch that the limit cuts short is lost. So the untuned plan goes alone, and shows what the others will take.
  std::size_t batch_size(std::size_t left) const {
    if (!limit_.is_set()) return left;
    if (standings_.is_empty()) return 1;
    const auto most = static_cast<double>(std::min(left, Builder::cores()));
    return static_cast<std::size_t>(std::clamp(limit_.seconds_to_search() / seconds_per_plan_, 1.0, most));
  }

  /// The first to enter is the untuned plan, whose failures are the user's to hear of. If it is too slow, none enters.
  void enter(const Build& build, Workload& workload) {
    Contender contender = {{build.plan}};
    const bool is_reference = standings_.is_empty();
    try {
      contender.kernel = &builder_.value().kernel_of(build);
      if (may_start(*contender.kernel, workload)) {
        const double warm_up = workload.run(*contender.kernel);
        is_reference ? workload.keep_as_reference() : judge(contender, workload.differences());
        if (contender.is_sound()) contender.milliseconds = time_heat(*contender.kernel, warm_up, workload);
      } else {
        is_complete_ = false;
        if (is_reference) return;
        contender.verdict = Trial::Verdict::TooSlow;
      }
    } catch (const poly::Error& failure) {
      if (is_reference) throw;
      const std::string_view text = failure.what();
      contender.verdict = Trial::Verdict::Failed;
      contender.remark = text.substr(0, text.find('\n'));
    }
    standings_.add(std::move(contender));
  }

  /// Nothing can stop a launch on a GPU, so one that would pass the time limit must not start.
  bool may_start(const poly::Kernel& kernel, Workload& workload) {
    if (!limit_.is_set() || !device_.is_cuda()) return true;
    if (!limit_.has_time_for(standings_.is_empty() ? 0 : standings_.fastest()->milliseconds)) return false;
    // Some of the cells might wait for the others for ever.
    return subject_.traits.reads_atomics || workload.is_quick_enough(kernel);
  }

  double time_heat(const poly::Kernel& kernel, double warm_up, Workload& workload) {
    // On a GPU, a first launch costs well under this much more than the next.
    constexpr double kMostForWarmingUp = 2;
    constexpr double kLongLaunch = 100 * kMostForWarmingUp;
    const Contender* best = standings_.fastest();
    const bool is_hopeless = best != nullptr && warm_up > (kHopeless * best->milliseconds) + kMostForWarmingUp;
    if ((is_hopeless || warm_up > kLongLaunch) && device_.is_cuda()) return warm_up;
    std::vector<double> times(kHeats.runs_of(warm_up));
    // As much again is left for a rival.
    if (!limit_.has_time_for(2 * warm_up * static_cast<double>(times.size()))) return warm_up;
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
  void hold_final(const std::vector<Contender*>& finalists, Workload& workload) {
    double whole_round = 0;
    for (const Contender* finalist : finalists) whole_round += finalist->milliseconds;
    std::vector<std::vector<double>> times(finalists.size());
    for (int left = kFinal.runs_of(finalists[0]->milliseconds); left > 0 && limit_.has_time_for(whole_round); --left) {
      for (std::size_t i = 0; i < finalists.size(); ++i) times[i].push_back(workload.run(*finalists[i]->kernel));
      for (std::size_t i = 0; i < finalists.size(); ++i) finalists[i]->milliseconds = median_of(times[i]);
      tell();
    }
  }

  void count_lanes(const std::vector<Contender*>& contenders, Workload& workload) {
    // What lanes do in foreign code can't be seen.
    if (!device_.is_cuda() || subject_.traits.calls_foreign_code) return;
    std::vector<Plan> plans;
    for (const Contender* contender : contenders) plans.push_back(contender->plan);
    const std::vector<Build> builds = builder_.value().build_counting(plans);
    for (std::size_t i = 0; i < builds.size(); ++i) {
      try {
        const poly::Kernel& kernel = builder_.value().kernel_of(builds[i]);
        if (may_start(kernel, workload)) {
          contenders[i]->busy_lanes = measure_busy_lanes(kernel, device_, layout_, workload);
        }
      } catch (const poly::Error&) {
        continue;  // Counting takes registers, which a large block may lack. The search is none the worse.
      }
    }
  }

  /// `best` is null if no plan was timed.
  TuneResult result(const Trial* best) {
    const Trial winner = best != nullptr ? *best : Trial{subject_.plan};
    const double untuned_milliseconds = best != nullptr ? standings_.untuned().milliseconds : 0;
    return {.winner = {.source = tuning::source_name(request_.path),
                       .kernel = subject_.name,
                       .card = card_of(device_),
                       .fingerprint = subject_.fingerprint,
                       .plan = winner.plan,
                       .space = request_.space.space().size(),
                       .milliseconds = to_four_digits(winner.milliseconds),
                       .untuned_milliseconds = to_four_digits(untuned_milliseconds)},
            .untuned = subject_.plan,
            .trials = standings_.trials(),
            .is_complete = is_complete_};
  }

  void tell() {
    if (!report_) return;
    TuneProgress progress = {planned_, result(standings_.fastest())};
    progress.so_far.is_complete = false;
    report_(progress);
  }

  const TuneRequest& request_;
  const std::function<void(const TuneProgress&)>& report_;
  CompileOptions options_;
  poly::Device device_;
  const TimeLimit& limit_;
  poly::device::Layout layout_ = {};
  KernelReport subject_;
  std::optional<Builder> builder_;
  std::vector<Plan> seen_;
  double seconds_per_plan_ = 0;  ///< In the last batch.
  bool is_complete_ = true;
  Standings standings_{device_.is_cuda()};
  std::size_t planned_ = 0;
};

}  // namespace

TuneResult tune(const TuneRequest& request, const std::function<void(const TuneProgress&)>& report) {
  if (request.stream.is_captured()) throw poly::Error(kNoTuningUnderCapture);
  return Search(request, report).run();
}

}  // namespace polyc::jit
