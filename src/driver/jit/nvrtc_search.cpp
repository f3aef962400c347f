#include "driver/jit/nvrtc_search.h"

#include <link.h>

#include <algorithm>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "base/system/cuda_toolkits.h"
#include "base/system/process.h"
#include "driver/jit/cuda_module.h"
#include "driver/jit/program.h"

namespace polyc::jit {
namespace {

namespace fs = std::filesystem;

/// The first whose NVRTC has C++20.
constexpr int kOldestCuda = 12;
/// How far to look where no driver sets a limit.
constexpr int kNewestCuda = 15;

std::mutex package_mutex;
std::vector<fs::path> package_folders;

int add_if_nvrtc(dl_phdr_info* object, std::size_t /*size*/, void* folders) {
  const fs::path file = object->dlpi_name;
  if (file.filename().string().starts_with("libnvrtc.so")) {
    static_cast<std::vector<fs::path>*>(folders)->push_back(file.parent_path());
  }
  return 0;
}

void add_subfolders(std::vector<fs::path>& folders, const fs::path& parent, const fs::path& inside) {
  std::error_code error;
  std::vector<fs::path> found;
  for (fs::directory_iterator each(parent, error), end; !error && each != end; each.increment(error)) {
    found.push_back(each->path() / inside);
  }
  std::ranges::sort(found);
  folders.insert(folders.end(), found.begin(), found.end());
}

/// The host's, then those of the Python environment that is active or that holds this program.
std::vector<fs::path> all_package_folders() {
  const std::lock_guard lock(package_mutex);
  std::vector<fs::path> folders = package_folders;
  std::error_code ignored;
  const fs::path own = fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
  for (const fs::path& root : {fs::path(environment("VIRTUAL_ENV")), own}) {
    if (!root.empty()) add_subfolders(folders, root / "lib", "site-packages");
  }
  return folders;
}

std::vector<fs::path> nvrtc_folders() {
  std::vector<fs::path> folders;
  dl_iterate_phdr(add_if_nvrtc, &folders);
  for (const std::string& folder : environment_folders("LD_LIBRARY_PATH")) folders.emplace_back(folder);
  for (const fs::path& root : cuda_toolkit_folders()) {
    for (const char* name : {"lib64", "lib", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"}) {
      folders.push_back(root / name);
    }
  }
  for (const fs::path& packages : all_package_folders()) add_subfolders(folders, packages / "nvidia", "lib");
  return folders;
}

}  // namespace

void add_package_folder(std::string folder) {
  const std::lock_guard lock(package_mutex);
  package_folders.emplace_back(std::move(folder));
}

bool has_nvrtc() { return find_nvrtc().has_value(); }

std::optional<fs::path> find_nvrtc() {
  std::error_code ignored;
  if (const fs::path chosen = environment("POLY_NVRTC"); !chosen.empty()) {
    return fs::is_regular_file(chosen, ignored) ? std::optional(fs::absolute(chosen)) : std::nullopt;
  }
  // A driver loads no code from a later major version.
  const int newest = driver_major_version().value_or(kNewestCuda);
  for (const fs::path& folder : nvrtc_folders()) {
    for (int version = newest; version >= kOldestCuda; --version) {
      const fs::path file = folder / ("libnvrtc.so." + std::to_string(version));
      if (fs::is_regular_file(file, ignored)) return fs::absolute(file);
    }
  }
  return std::nullopt;
}

}  // namespace polyc::jit
