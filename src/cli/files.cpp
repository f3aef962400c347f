#include "cli/files.h"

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

}  // namespace polyc::cli
