#include "driver/cli/files.h"

#include <fmt/core.h>

namespace polyc::cli {

std::vector<OutputFile> generated_files(const std::filesystem::path& folder, const std::string& stem,
                                        const emit::Files& files) {
  std::vector<OutputFile> outputs = {{folder / (stem + ".poly.h"), files.header},
                                     {folder / (stem + ".poly.cu"), files.cuda},
                                     {folder / (stem + ".poly.cpp"), files.cpu}};
  if (!files.exports.empty()) outputs.push_back({folder / (stem + ".poly.cuh"), files.exports});
  if (!files.library.empty()) outputs.push_back({folder / (stem + ".poly.a"), files.library});
  return outputs;
}

std::vector<std::string> inputs_of(const Compilation& compilation, const Arguments& arguments) {
  std::vector<std::string> inputs;
  for (const SourceFile& file : compilation.sources.files()) {
    if (!file.is_library) inputs.push_back(file.path);
  }
  if (!arguments.tuning_file.empty()) inputs.push_back(arguments.tuning_file);
  inputs.insert(inputs.end(), compilation.linked_files.begin(), compilation.linked_files.end());
  return inputs;
}

std::vector<std::filesystem::path> paths_of(std::span<const OutputFile> files) {
  std::vector<std::filesystem::path> paths;
  for (const OutputFile& file : files) paths.push_back(file.path);
  return paths;
}

void refuse_to_replace(std::span<const std::string> inputs, std::span<const std::filesystem::path> outputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    for (const std::string& input : inputs) {
      if (!is_same_file(input, outputs[i])) continue;
      throw Failure(ExitStatus::UserError, fmt::format("an output would replace `{}`, which is an input", input));
    }
    for (const std::filesystem::path& earlier : outputs.first(i)) {
      if (!is_same_file(earlier, outputs[i])) continue;
      throw Failure(ExitStatus::UserError, fmt::format("the output `{}` is named twice", outputs[i].string()));
    }
  }
}

}  // namespace polyc::cli
