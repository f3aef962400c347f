#include "driver/cli/run_outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <string>

#include "driver/cli/files.h"

namespace polyc::cli {

std::vector<RunOutput> check_outputs(const Arguments& arguments, const jit::Program& program,
                                     const jit::Overload& overload) {
  namespace fs = std::filesystem;
  std::vector<RunOutput> outputs;
  for (const auto& [name, path] : arguments.run.outputs) {
    const auto refuse = [&, &name = name](const std::string& reason) {
      throw poly::Error(fmt::format("`--out {}`: {}", name, reason));
    };
    const std::size_t param = run::find_parameter(overload, name);
    if (!overload.params[param].is_written()) refuse(fmt::format("kernel `{}` only reads `{}`", overload.name, name));

    // Through links, so that it is the file that is replaced.
    const fs::path file = resolved(path);
    std::error_code error;
    if (fs::exists(file, error) && !fs::is_regular_file(file, error)) refuse(fmt::format("`{}` is not a file", path));
    const bool is_input_array = std::ranges::any_of(arguments.run.request.values, [&](const run::Assignment& value) {
      return run::names_file(value.text) && is_same_file(value.text, file);
    });
    for (const std::string& each : {path, file.string()}) {
      if (is_input_array || each.ends_with(".npy")) continue;
      refuse(fmt::format("an output has NumPy's format, but `{}` doesn't end in `.npy`", each));
    }
    outputs.push_back({param, file});
  }

  std::vector<std::string> inputs = program.inputs();
  inputs.push_back(arguments.file);
  std::vector<fs::path> files;
  if (arguments.command == Command::Tune) {
    files.emplace_back(arguments.tuning_file);
  } else if (!arguments.tuning_file.empty()) {
    inputs.push_back(arguments.tuning_file);
  }
  for (const RunOutput& output : outputs) files.push_back(output.file);
  refuse_to_replace(inputs, files);
  return outputs;
}

void write_outputs(const std::vector<RunOutput>& outputs, const jit::Overload& overload,
                   const run::Invocation& invocation) {
  std::deque<std::string> contents;
  std::vector<OutputFile> files;
  for (const auto& [param, file] : outputs) {
    contents.push_back(npy::write(run::to_array(invocation.result(param), overload.params[param].type)));
    files.push_back({file, contents.back()});
  }
  write_files(files);
}

}  // namespace polyc::cli
