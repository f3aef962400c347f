// polyc tune FILE
#include "driver/tuner/tune.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <new>
#include <optional>
#include <string>

#include "base/support/suggest.h"
#include "base/system/files.h"
#include "base/system/process.h"
#include "driver/cli/commands.h"
#include "driver/cli/compile_file.h"
#include "driver/cli/run.h"
#include "driver/cli/run_outputs.h"
#include "driver/cli/tune_watchdog.h"
#include "driver/jit/background.h"
#include "driver/jit/tuning_files.h"

namespace polyc::cli {
namespace {

/// One line on a terminal, which is gone at the end. Elsewhere, nothing.
class ProgressLine {
 public:
  ProgressLine() = default;
  ~ProgressLine() { clear(); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(const jit::TuneProgress& progress) const {
    constexpr std::size_t kBarWidth = 24;
    const jit::TuneResult& so_far = progress.so_far;
    const std::size_t done = kBarWidth * so_far.trials.size() / std::max<std::size_t>(progress.planned, 1);
    const std::string best = so_far.winner.is_timed() ? fmt::format(", best {} ms", so_far.winner.milliseconds) : "";
    write(fmt::format("[{:<{}}] {} of {} plans timed{}", std::string(done, '='), kBarWidth, so_far.trials.size(),
                      progress.planned, best));
  }

  void clear() const { write(""); }

 private:
  void write(const std::string& text) const {
    if (is_shown_) print(stderr, "\r\x1b[K" + text);
  }

  bool is_shown_ = isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb";
};

std::string tuning_target(const Arguments& arguments) {
  const std::filesystem::path given = arguments.tuning_file;
  std::error_code ignored;
  if (given.has_filename() && !is_directory(given, ignored)) return given.string();
  return (given / std::filesystem::path(arguments.file).stem()).string() + ".tuning.json";
}

void warn_of_differences(const jit::TuneResult& result) {
  const auto count = std::ranges::count(result.trials, jit::Trial::Verdict::Differs, &jit::Trial::verdict);
  if (count == 0) return;
  std::fflush(stdout);
  print(stderr, fmt::format("polyc: warning: {} gave another output than the untuned one, and could not win.\n"
                            "Unless cells share an element of a `&mut [T]`, keep the bits of a NaN or call foreign "
                            "code, this is a fault of polyc. Please report it.\n",
                            counted(count, "plan")));
}

void publish(const jit::TuneResult& result, const Arguments& arguments) {
  const std::string& target = arguments.tuning_file;
  print(stdout, jit::results_table(result, wants_color(arguments.color, stdout)));
  warn_of_differences(result);
  jit::record_tuning(target, result.winner);
  print(stdout, result.winner.is_timed()
                    ? fmt::format("Wrote the winner to {0}. Compile with `--tuning {0}`.\n", target)
                    : fmt::format("{} keeps its plan for this kernel, or else has the untuned one.\n", target));
}

std::optional<jit::TuneResult> search_plans(const Arguments& arguments) {
  const std::optional<jit::Program> program = load_program(arguments, arguments.options);
  if (!program) return std::nullopt;
  run::Invocation invocation = load_invocation(arguments, *program);
  check_outputs(arguments, *program, program->overloads()[invocation.overload()]);
  const ProgressLine line;
  // Outputs are to be made after the search, so then the process can't end early.
  TuneWatchdog watchdog(arguments.run.outputs.empty() ? arguments.time_limit : jit::TimeLimit(),
                        [&](const jit::TuneResult& so_far) {
                          line.clear();
                          publish(so_far, arguments);
                        });
  jit::TuneResult result =
      jit::tune({arguments.file, read_source(arguments.file).value_or(""), arguments.options, invocation.overload(),
                 invocation.device(), invocation.space(), invocation.arguments(), arguments.time_limit},
                [&](const jit::TuneProgress& progress) {
                  watchdog.note(progress.so_far);
                  line.show(progress);
                });
  watchdog.note(result);
  jit::wait_for_abandoned_steps();
  return result;
}

}  // namespace

ExitStatus tune(Arguments arguments) try {
  if (arguments.options.goal != Goal::Code) return check(arguments);
  if (!arguments.options.card.empty()) {
    throw Failure(ExitStatus::WrongCommandLine, "`polyc tune` takes no `--card`; it tunes for its `--device`");
  }
  arguments.tuning_file = tuning_target(arguments);
  jit::check_tuning_target(arguments.tuning_file);
  const std::optional<jit::TuneResult> result = search_plans(arguments);
  if (!result) return ExitStatus::UserError;

  publish(*result, arguments);
  if (arguments.run.outputs.empty()) return ExitStatus::Success;

  arguments.options.tuning = tuning::File{{result->winner}};
  return run_kernel(arguments);
} catch (const std::bad_alloc&) {
  throw Failure(ExitStatus::UserError, "there is not enough memory for the arguments");
} catch (const poly::Fault& fault) {
  throw Failure(ExitStatus::UserError,
                fmt::format("{}\nTuning needs arguments on which the kernel doesn't fault.", fault.what()));
}

}  // namespace polyc::cli
