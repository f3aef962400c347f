// polyc run FILE
#include "driver/cli/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/support/suggest.h"
#include "base/system/files.h"
#include "base/system/process.h"
#include "driver/cli/compile_file.h"
#include "driver/cli/run_outputs.h"
#include "driver/jit/tuning_files.h"
#include "driver/run/summary.h"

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
  run::Binding binding = run::bind_request(program.overloads(), arguments.run.request);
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
  const std::vector<RunOutput> outputs = check_outputs(arguments, *program, overload);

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
