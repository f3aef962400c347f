#include "driver/jit/tuning_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <array>
#include <filesystem>
#include <optional>

#include "base/system/descriptor.h"
#include "base/system/files.h"

namespace polyc::jit {
namespace {

std::optional<tuning::File> read_tuning_if_any(const std::string& path) try {
  const std::optional<std::string> text = read_source(path);
  return text ? std::optional(tuning::parse(*text)) : std::nullopt;
} catch (const tuning::FormatError& failure) {
  throw poly::Error(fmt::format("`{}` is not a tuning file that can be used: {}", path, failure.what()));
} catch (const SystemError& failure) {
  throw poly::Error(failure.what());
}

/// An empty file, as `mktemp` or `touch` leaves it, has nothing to lose.
tuning::File entries_to_keep(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::file_size(path, ignored) == 0) return {};
  return read_tuning_if_any(path).value_or(tuning::File());
}

}  // namespace

tuning::File read_tuning(const std::string& path) {
  std::optional<tuning::File> file = read_tuning_if_any(path);
  if (!file) throw poly::Error(fmt::format("there is no tuning file `{}`; `polyc tune` writes one", path));
  return std::move(*file);
}

void check_tuning_target(const std::string& path) { entries_to_keep(path); }

void record_tuning(const std::string& path, const tuning::Entry& entry) try {
  // Through links, so that it is the file that is replaced.
  std::error_code ignored;
  const std::filesystem::path target = resolved(path);

  // The lock is on the folder, since the file is replaced. It keeps two searches from dropping each other's entries.
  const std::filesystem::path folder = target.parent_path();
  std::filesystem::create_directories(folder, ignored);
  const Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (lock) flock(lock.get(), LOCK_EX);

  tuning::File file = entries_to_keep(target);
  // As it will be read back: a file's name needn't be valid UTF-8.
  file.record(tuning::parse(tuning::to_text({{entry}})).entries.front());
  const std::string text = tuning::to_text(file);
  write_files(std::array{OutputFile{target, text}});
} catch (const SystemError& failure) {
  throw poly::Error(failure.what());
}

std::string card_of(poly::Device device) { return device.is_cuda() ? device.model() : std::string(tuning::kCpu); }

}  // namespace polyc::jit
