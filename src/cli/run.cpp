// polyc run FILE
#include "cli/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <utility>

#include "cli/compile_file.h"
#include "jit/tuning_files.h"
#include "run/summary.h"
#include "support/suggest.h"
#include "system/files.h"
#include "system/process.h"

namespace polyc::cli {
namespace {

void print_messages(const std::vector<jit::Message>& messages, const Arguments& arguments) {
  const bool is_json = arguments.diagnostics == DiagnosticFormat::Json;
  const bool has_color = wants_color(arguments.color, stderr);
  for (const jit::Message& message : messages) {
    print(stderr, is_json ? message.json : has_color ? message.colored_text : message.text);
  }
  const auto first_error = std::ranges::find(messages, true, &jit::Message::is_error);
  if (is_json || first_error == messages.end()) return;
  print_error_count(std::ranges::count(messages, true, &jit::Message::is_error), first_error->code);
}

poly::Device device_for(const Arguments& arguments) {
  if (!arguments.run.device.empty()) return poly::Device::named(arguments.run.device);
  const int best = jit::best_device();
  return best >= 0 ? poly::Device::cuda(best) : poly::Device::cpu();
}

struct Output {
  std::size_t param;
  std::filesystem::path file;
};

/// Before the launch, so that no long run is lost to a slip.
std::vector<Output> check_outputs(const std::vector<run::Assignment>& asked, const jit::Overload& overload) {
  namespace fs = std::filesystem;
  std::vector<Output> outputs;
  for (const auto& [name, path] : asked) {
    const auto refuse = [&, &name = name](const std::string& reason) {
      throw poly::Error(fmt::format("`--out {}`: {}", name, reason));
    };
    const std::size_t param = run::find_parameter(overload, name);
    if (!overload.params[param].is_written()) refuse(fmt::format("kernel `{}` only reads `{}`", overload.name, name));

    // Through links, so that it is the file that is replaced.
    std::error_code error;
    const fs::path file = fs::weakly_canonical(fs::absolute(path), error);
    if (error) refuse(fmt::format("can't write `{}`: {}", path, error.message()));
    if (fs::exists(file, error) && !fs::is_regular_file(file, error)) refuse(fmt::format("`{}` is not a file", path));
    if (std::ranges::find(outputs, file, &Output::file) != outputs.end())
      refuse(fmt::format("`{}` is named twice", path));
    outputs.push_back({param, file});
  }
  return outputs;
}

void write_outputs(const std::vector<Output>& outputs, const jit::Overload& overload,
                   const run::Invocation& invocation) {
  std::deque<std::string> contents;
  std::vector<OutputFile> files;
  for (const auto& [param, file] : outputs) {
    contents.push_back(npy::write(run::to_array(invocation.result(param), overload.params[param].type)));
    files.push_back({file, contents.back()});
  }
  write_files(files);
}

}  // namespace

std::optional<jit::Program> load_program(const Arguments& arguments, CompileOptions options) {
  if (options.tuning && options.card.empty()) options.card = jit::card_of(device_for(arguments));
  try {
    const jit::Program program = jit::Program::load(arguments.file, options);
    print_messages(program.warnings(), arguments);
    return program;
  } catch (const jit::CompileError& failure) {
    print_messages(failure.messages(), arguments);
    return std::nullopt;
  }
}

run::Invocation load_invocation(const Arguments& arguments, const jit::Program& program) {
  run::Binding binding = run::bind(program.overloads(), arguments.run.request);
  for (const std::string& note : binding.notes) print(stderr, fmt::format("polyc: note: {}\n", note));
  const jit::Overload& overload = program.overloads()[binding.overload];
  const poly::Device device = device_for(arguments);
  if (!device.is_cuda() && arguments.run.device.empty() && environment("POLY_DEVICE").empty() &&
      poly::Device::cuda_count() > 0) {
    print(stderr, "polyc: note: this runs on the CPU, since the GPU needs NVRTC and none was found\n");
  }
  return {overload, std::move(binding), device};
}

ExitStatus run_kernel(const Arguments& arguments) try {
  if (arguments.options.goal != Goal::Code) return check(arguments);
  const std::optional<jit::Program> program = load_program(arguments, arguments.options);
  if (!program) return ExitStatus::UserError;
  run::Invocation invocation = load_invocation(arguments, *program);
  const jit::Overload& overload = program->overloads()[invocation.overload()];
  const std::vector<Output> outputs = check_outputs(arguments.run.outputs, overload);

  invocation.launch(program->kernel(invocation.overload()));
  invocation.device().synchronize();

  write_outputs(outputs, overload, invocation);
  for (std::size_t i = 0; i < overload.params.size() && outputs.empty(); ++i) {
    if (overload.params[i].is_written()) print(stdout, run::summarize(overload.params[i], invocation.result(i)));
  }
  return ExitStatus::Success;
} catch (const std::bad_alloc&) {
  throw Failure(ExitStatus::UserError, "there is not enough memory for the arguments");
}

}  // namespace polyc::cli
