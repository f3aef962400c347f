#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <cstdio>
#include <exception>
#include <new>
#include <string_view>

#include "base/support/internal_error.h"
#include "base/system/error.h"
#include "driver/cli/arguments.h"
#include "driver/cli/commands.h"
#include "driver/jit/program.h"
#include "driver/jit/tuning_files.h"

namespace polyc::cli {
namespace {

constexpr std::string_view kApology = "This is a fault of polyc, not of your program. Please report it.\n";

void report_crash(int /*signal*/) {
  for (const std::string_view text : {std::string_view("polyc: internal error: crashed\n"), kApology}) {
    if (write(STDERR_FILENO, text.data(), text.size()) < 0) break;
  }
  _exit(static_cast<int>(ExitStatus::InternalError));
}

void catch_crashes() {
  struct sigaction action = {};
  action.sa_handler = report_crash;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigaction(signal, &action, nullptr);
}

/// The compiler's thread makes and frees millions of small nodes. In an arena of its own it would grow a page at a
/// time, and glibc's fast bins would only put off joining them. But a search compiles on all cores, which would queue
/// for one arena.
void tune_allocator(Command command) {
  if (command != Command::Tune) mallopt(M_ARENA_MAX, 1);
  mallopt(M_MXFAST, 0);
}

ExitStatus run(Arguments arguments) {
  tune_allocator(arguments.command);
  if (!arguments.tuning_file.empty() && arguments.command != Command::Tune) {
    arguments.options.tuning = jit::read_tuning(arguments.tuning_file);
  }
  switch (arguments.command) {
    case Command::Build: return build(arguments);
    case Command::Check: return check(arguments);
    case Command::Test: return test(arguments);
    case Command::Run: return run_kernel(arguments);
    case Command::Tune: return tune(arguments);
    case Command::Expand: return expand(arguments);
    case Command::Explain: return explain(arguments);
    case Command::Lsp: return serve_editor();
    case Command::IncludeDir: return print_include_dir();
  }
  internal_error("unknown command");
}

ExitStatus report(ExitStatus status, std::string_view message) {
  const bool is_internal = status == ExitStatus::InternalError;
  std::fflush(stdout);
  std::fputs(fmt::format("polyc: {}error: {}\n{}", is_internal ? "internal " : "", message, is_internal ? kApology : "")
                 .c_str(),
             stderr);
  return status;
}

ExitStatus run(int argc, const char* const* argv) {
  try {
    const auto arguments = parse_arguments(argc, argv);
    const ExitStatus status = arguments ? run(*arguments) : ExitStatus::Success;
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    return report(ExitStatus::UserError, "can't write to standard output");
  } catch (const Interrupted& interruption) {
    // The temporary files are gone. A shell stops its own loop only if the signal is what ends this process.
    std::raise(interruption.signal());
    return report(ExitStatus::UserError, interruption.what());
  } catch (const Failure& failure) {
    return report(failure.status(), failure.what());
  } catch (const jit::InternalError& failure) {
    return report(ExitStatus::InternalError, failure.what());
  } catch (const poly::Error& failure) {
    return report(ExitStatus::UserError, failure.what());
  } catch (const SystemError& failure) {
    return report(ExitStatus::UserError, failure.what());
  } catch (const std::bad_alloc&) {
    return report(ExitStatus::UserError, "there is not enough memory");
  } catch (const std::exception& failure) {
    return report(ExitStatus::InternalError, failure.what());
  }
}

}  // namespace
}  // namespace polyc::cli

int main(int argc, char** argv) {
  // A program that is linked with fast math starts by flushing denormals, which would change constants.
  std::fesetenv(FE_DFL_ENV);
  polyc::cli::catch_crashes();
  return static_cast<int>(polyc::cli::run(argc, argv));
}
