// polyc --include-dir
#include <fmt/core.h>

#include <filesystem>
#include <system_error>

#include "driver/cli/commands.h"
#include "driver/cli/files.h"

namespace polyc::cli {

std::filesystem::path include_dir() {
  std::error_code error;
  const auto program = std::filesystem::read_symlink("/proc/self/exe", error);
  auto folder = program.parent_path().parent_path() / "include";
  if (!error && std::filesystem::is_directory(folder / "poly", error)) return folder;
  throw Failure(ExitStatus::UserError, fmt::format("the runtime's headers are not in `{}`", folder.string()));
}

ExitStatus print_include_dir() {
  print(stdout, include_dir().string() + '\n');
  return ExitStatus::Success;
}

}  // namespace polyc::cli
