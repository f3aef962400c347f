// The only file that includes CLI11, which is slow to compile.
#include "driver/cli/arguments.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/model/settings.h"
#include "base/support/suggest.h"
#include "poly/host/error.h"

namespace polyc::cli {
namespace {

[[noreturn]] void refuse(const std::string& message) {
  throw Failure(ExitStatus::WrongCommandLine, message + "\nRun `polyc --help` for the commands and options.");
}

template <typename Enum>
struct NamedValue {
  std::string name;
  Enum value;
  bool is_listed = true;
};

template <typename Value>
void add_choice(CLI::App& app, const std::string& option, const std::vector<NamedValue<Value>>& choices,
                const std::string& help, const std::function<void(Value)>& take) {
  std::vector<std::string> names;
  std::string usage;
  for (const auto& choice : choices) {
    if (!choice.is_listed) continue;
    names.push_back(choice.name);
    usage += (usage.empty() ? "" : "|") + choice.name;
  }
  const auto pick = [=](const std::string& name) {
    const auto found = std::ranges::find(choices, name, &NamedValue<Value>::name);
    if (found == choices.end()) refuse(fmt::format("`{}` has no `{}`; it has {}", option, name, quoted_list(names)));
    take(found->value);
  };
  app.add_option_function<std::string>(option, pick, help)->type_name(usage)->take_last();
}

template <typename Enum>
void add_choice(CLI::App& app, const std::string& option, Enum& target, const std::vector<NamedValue<Enum>>& choices,
                const std::string& help) {
  add_choice<Enum>(app, option, choices, help, [&target](Enum value) { target = value; });
}

void add_kernel_option(CLI::App& app, const Setting& setting, KernelOptions& defaults) {
  const std::string option = fmt::format("--{}", setting.name);
  const std::string help = fmt::format("For kernels that name none: {}", setting.help);
  const auto take = [&setting, &defaults](std::uint64_t value) {
    if (const auto flaw = setting.flaw_of(value)) refuse(*flaw);
    setting.option.set(defaults, static_cast<std::uint32_t>(value));
  };
  if (setting.words.empty()) {
    app.add_option_function<std::uint64_t>(option, take, help)->type_name("N")->take_last();
    return;
  }
  std::vector<NamedValue<std::uint64_t>> choices;
  for (const std::string_view word : setting.words) choices.push_back({std::string(word), choices.size()});
  add_choice<std::uint64_t>(app, option, choices, help, take);
}

void add_compile_options(CLI::App& app, Arguments& arguments) {
  CompileOptions& options = arguments.options;
  for (const Setting& setting : kernel_options()) add_kernel_option(app, setting, options.defaults);
  app.add_option("--tuning", arguments.tuning_file, "Take plans from this file, which `polyc tune` wrote")
      ->type_name("FILE")
      ->take_last();
  app.add_option("--card", options.card, "Take those for this card (default: the device, or else the file's first)")
      ->type_name("NAME")
      ->take_last();
  app.add_flag("--overflow-checks", options.overflow_checks, "Make integer overflow a fault");
  add_choice(app, "--emit", options.goal,
             {{"ast", Goal::Ast},
              {"ir", Goal::Ir},
              {"unchecked-rust", Goal::UncheckedRust, false},
              {"generic-ir", Goal::GenericIr, false},
              {"concrete-ir", Goal::ConcreteIr, false},
              {"scheduled-ir", Goal::ScheduledIr, false}},
             "Print this form of the program, and stop");
  add_choice(app, "--diagnostics", arguments.diagnostics,
             {{"text", DiagnosticFormat::Text}, {"json", DiagnosticFormat::Json}},
             "How errors and warnings are written (default: text)");
  add_choice(app, "--color", arguments.color,
             {{"auto", ColorMode::Auto}, {"always", ColorMode::Always}, {"never", ColorMode::Never}},
             "Whether they have colours (default: auto)");
  add_choice(app, "-W", options.warnings_are_errors, {{"error", true}}, "-Werror: fail on warnings too");
  app.add_flag("--check-library", options.check_library)->group("");
}

void add_build_options(CLI::App& app, Arguments& arguments) {
  app.add_option("-o", arguments.output_folder, "The folder for the generated files (default: .)")->type_name("DIR");
  app.add_option("--namespace", arguments.options.output.name_space, "Their C++ namespace (default: STEM_poly)")
      ->type_name("NAME");
  app.add_option("--depfile", arguments.depfile, "Write their dependencies, for Make or Ninja")->type_name("FILE");
  app.add_flag("--all-files", arguments.writes_all_files, "Write even the files that this program has no use for");
  app.add_flag("--no-ptx", arguments.skips_ptx, "Build the Rust that the program calls for the CPU only");
  app.add_flag("--tests", arguments.options.with_tests, "Write a program that runs the tests, in place of the kernels");
}

void add_run_options(CLI::App& app, Arguments& arguments) {
  RunOptions& options = arguments.run;
  app.add_option("FILE", arguments.file, "The program")->type_name("")->required();
  app.add_option_function<std::vector<std::string>>(
         "ARGUMENTS", [&options](const auto& words) { options.add_words(words); },
         "[KERNEL] NAME=VALUE..., where a value is a literal or a .npy file")
      ->type_name("");
  app.add_option_function<std::string>(
         "--device", [&options](const auto& text) { options.set_device(text); },
         "Where it runs (default: a GPU if there is one)")
      ->type_name("cpu|cuda[:N]")
      ->take_last();
  app.add_option_function<std::string>(
         "--space", [&options](const auto& text) { options.set_space(text); },
         "Its cells (default: the shape of the per-cell inputs)")
      ->type_name("W[xH[xD]]")
      ->take_last();
  app.add_option("--out", "Save an output, in place of showing it")
      ->each([&options](const std::string& text) { options.add_output(text); })
      ->type_name("NAME=FILE.npy")
      ->take_all();
  add_compile_options(app, arguments);
}

CLI::App& add_command(CLI::App& app, Arguments& arguments, Command command, const std::string& name,
                      const std::string& help) {
  return *app.add_subcommand(name, help)->callback([&arguments, command] { arguments.command = command; });
}

void add_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& check = add_command(app, arguments, Command::Check, "check", "Report errors and warnings, and no more");
  check.add_option("FILE", arguments.file, "The program")->type_name("")->required();
  add_compile_options(check, arguments);

  CLI::App& test = add_command(app, arguments, Command::Test, "test", "Run the #[test] functions");
  test.add_option("FILE", arguments.file, "The program")->type_name("")->required();
  test.add_option("FILTER", arguments.filter, "Run only the tests whose names contain this")->type_name("");
  add_choice(test, "--device", arguments.device, {{"cpu", DeviceKind::Cpu}, {"cuda", DeviceKind::Cuda}},
             "Where they run (default: cpu)");
  test.add_option("-o", arguments.output_folder, "Build them in this folder, and keep it")->type_name("DIR");
  add_compile_options(test, arguments);

  CLI::App& run = add_command(app, arguments, Command::Run, "run", "Compile one kernel and launch it");
  add_run_options(run, arguments);

  CLI::App& tune = add_command(app, arguments, Command::Tune, "tune", "Find a kernel's fastest schedule on your data");
  add_run_options(tune, arguments);
  tune.add_option("-o", arguments.tuning_file, "The tuning file to make or add to (default: STEM.tuning.json)")
      ->type_name("FILE")
      ->excludes("--tuning");
  const auto limit_time = [&arguments](double seconds) {
    try {
      arguments.time_limit = jit::TimeLimit(seconds);
    } catch (const poly::Error& failure) {
      refuse(failure.what());
    }
  };
  tune.add_option_function<double>("--time-limit", limit_time, "End by then, with the best plan so far")
      ->type_name("SECONDS")
      ->take_last();

  CLI::App& expand = add_command(app, arguments, Command::Expand, "expand", "Print the program as plain Rust");
  expand.add_option("FILE", arguments.file, "The program")->type_name("")->required();
  expand.add_option("--variant", arguments.options.variant, "Keep only this one's functions")->type_name("NAME");
  add_compile_options(expand, arguments);

  CLI::App& explain = add_command(app, arguments, Command::Explain, "explain",
                                  "Show where threads part and how kernels are scheduled, or explain a diagnostic");
  explain.add_option("FILE", arguments.file, "The program, or a code such as E0308")->type_name("")->required();
  add_compile_options(explain, arguments);

  CLI::App& lsp = add_command(app, arguments, Command::Lsp, "lsp", "Serve an editor, on standard input and output");
  lsp.add_flag("--stdio")->group("");  // Some editors pass it unasked.
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  CLI::App app("Compiles Poly to CUDA (STEM.poly.cu), to C++ (STEM.poly.cpp) and to launch stubs (STEM.poly.h).",
               "polyc");
  app.get_formatter()->column_width(36);
  app.require_subcommand(0, 1);
  const CLI::Option* file = app.add_option("FILE", arguments.file, "The program")->type_name("");
  add_build_options(app, arguments);
  add_compile_options(app, arguments);
  const CLI::Option* include_dir =
      app.add_flag("--include-dir")->description("Print the folder of the runtime's headers");
  app.set_version_flag("--version", "polyc " POLYC_VERSION);
  add_commands(app, arguments);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& answer) {
    app.exit(answer);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    refuse(error.what());
  }

  if (include_dir->count() != 0) arguments.command = Command::IncludeDir;
  if (arguments.command == Command::Build && file->count() == 0) refuse("no file to compile");
  if (!app.get_subcommands().empty() && file->count() != 0) refuse("the command must come before the file");
  return arguments;
}

}  // namespace polyc::cli
