// polyc test FILE
#include <fmt/core.h>

#include <cstring>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/system/process.h"
#include "driver/cli/commands.h"
#include "driver/cli/compile_file.h"
#include "driver/cli/files.h"
#include "driver/cli/run.h"
#include "driver/cli/rust_code.h"

namespace polyc::cli {
namespace {

namespace fs = std::filesystem;

void append(CommandLine& command, const CommandLine& more) { command.insert(command.end(), more.begin(), more.end()); }

CommandLine tool(const char* variable, const std::string& usual) {
  const CommandLine chosen = environment_words(variable);
  return chosen.empty() ? CommandLine{usual} : chosen;
}

fs::path temporary_files() {
  const std::string folder = environment("TMPDIR");
  return folder.empty() ? "/tmp" : folder;
}

/// Builds `program` from the generated files that have its name.
CommandLine build_command(DeviceKind device, const std::string& program) {
  CommandLine command;
  if (device == DeviceKind::Cpu) {
    command = tool("CXX", "c++");
    append(command, {"-std=c++17", "-O2", "-ffp-contract=off", "-fno-math-errno", "-pthread"});
    append(command, environment_words("POLYC_CXXFLAGS"));
  } else {
    command = tool("CUDACXX", "nvcc");
    append(command, {"-std=c++17", "-O2", "-arch=native", "-DPOLY_WITH_CUDA", "-Xcompiler=-ffp-contract=off,-pthread"});
    append(command, environment_words("POLYC_CUDAFLAGS"));
    command.push_back(program + ".poly.cu");
  }
  append(command, {program + ".poly.cpp", "-I" + include_dir().string(), "-o", program});
  return command;
}

void build_program(DeviceKind device, const std::string& program, const Compilation& compilation) {
  CommandLine command = build_command(device, program);
  if (!compilation.files.library.empty()) command.push_back(program + ".poly.a");
  if (run_process(command).succeeded()) return;
  require_room(fs::path(program).parent_path());
  require_room(temporary_files());
  // The generated code is at fault only if nobody else had a say in how it was built.
  const char* flags = device == DeviceKind::Cpu ? "POLYC_CXXFLAGS" : "POLYC_CUDAFLAGS";
  const std::string message = fmt::format("`{}` could not build the generated code", command.front());
  if (!compilation.linked_files.empty()) throw Failure(ExitStatus::UserError, message + " with what it links");
  if (environment(flags).empty()) throw Failure(ExitStatus::InternalError, message);
  throw Failure(ExitStatus::UserError, fmt::format("{} with the flags in {}", message, flags));
}

ExitStatus run_program(const Arguments& arguments, const std::string& program) {
  CommandLine command = {program, arguments.device == DeviceKind::Cpu ? "cpu" : "cuda"};
  if (!arguments.filter.empty()) command.push_back(arguments.filter);
  const ProcessEnd end = run_process(command);
  if (end.signal != 0) {
    throw Failure(ExitStatus::UserError, fmt::format("a signal ended the tests: {}", strsignal(end.signal)));
  }
  return end.succeeded() ? ExitStatus::Success : ExitStatus::UserError;
}

/// NVRTC is quicker, but leaves no files and takes no flags of the user's.
bool suits_nvrtc(const Arguments& arguments) {
  return arguments.device == DeviceKind::Cuda && arguments.options.goal == Goal::Code &&
         arguments.output_folder.empty() && environment("CUDACXX").empty() && environment("POLYC_CUDAFLAGS").empty() &&
         jit::has_nvrtc() && poly::Device::cuda_count() > 0;
}

}  // namespace

ExitStatus test(const Arguments& arguments) {
  CompileOptions options = arguments.options;
  options.with_tests = true;
  if (suits_nvrtc(arguments)) {
    const std::optional<jit::Program> program = load_program(arguments, options);
    return program && program->run_tests(0, arguments.filter) ? ExitStatus::Success : ExitStatus::UserError;
  }

  options.output = {.stem = "tests", .name_space = "tests_poly", .is_test_program = true};
  auto compilation = compile_file(arguments, options);
  if (!compilation) return ExitStatus::UserError;
  if (options.goal != Goal::Code) return ExitStatus::Success;
  if (compilation->test_count == 0) {
    print(stdout, "0 passed, 0 failed\n");
    return ExitStatus::Success;
  }

  if (!add_rust_code(*compilation, arguments, {}, arguments.device == DeviceKind::Cuda)) return ExitStatus::UserError;

  std::optional<TemporaryFolder> temporary;
  fs::path folder = arguments.output_folder;
  if (folder.empty()) folder = temporary.emplace(temporary_files(), "polyc-test-").path();
  // An absolute path can't be taken for an option, nor be looked up in PATH.
  folder = fs::absolute(folder);

  const std::vector<OutputFile> files = generated_files(folder, options.output.stem, compilation->files);
  const std::string program = (folder / options.output.stem).string();
  std::vector<fs::path> outputs = paths_of(files);
  outputs.emplace_back(program);
  refuse_to_replace(inputs_of(*compilation, arguments), outputs);
  write_files(files);
  build_program(arguments.device, program, *compilation);
  return run_program(arguments, program);
}

}  // namespace polyc::cli
