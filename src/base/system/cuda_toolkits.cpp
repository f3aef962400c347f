#include "base/system/cuda_toolkits.h"

#include <string>
#include <system_error>

#include "base/system/process.h"

namespace polyc {
namespace {

/// Empty if there is no such program.
std::filesystem::path toolkit_of(const std::string& nvcc) {
  std::error_code ignored;
  return std::filesystem::canonical(find_program(nvcc).value_or(""), ignored).parent_path().parent_path();
}

}  // namespace

std::vector<std::filesystem::path> cuda_toolkit_folders() {
  std::vector<std::filesystem::path> folders = {environment("CUDA_HOME"), environment("CUDA_PATH"),
                                                toolkit_of(environment("CUDACXX")), environment("CONDA_PREFIX"),
                                                toolkit_of("nvcc")};
  std::erase(folders, std::filesystem::path());
  folders.insert(folders.end(), {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda", "/usr"});
  return folders;
}

}  // namespace polyc
