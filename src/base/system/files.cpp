#include "base/system/files.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <memory>
#include <system_error>

#include "base/support/source.h"

namespace polyc {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail_to(std::string_view action, const fs::path& path, int error = errno) {
  throw SystemError(fmt::format("can't {} `{}`: {}", action, path.string(), std::generic_category().message(error)));
}

void write_draft(const fs::path& draft, const OutputFile& output) {
  File file(std::fopen(draft.c_str(), "wbe"));
  if (!file) fail_to("write", output.path);
  // A file that was private stays so.
  struct stat earlier = {};
  if (stat(output.path.c_str(), &earlier) == 0) fchmod(fileno(file.get()), earlier.st_mode & ACCESSPERMS);
  print(file.get(), output.content);
  // A network's file system may tell of a full disk only when the file is closed.
  if (std::ferror(file.get()) != 0 || std::fclose(file.release()) != 0) fail_to("write", output.path);
}

std::optional<std::string> read_past(std::size_t limit, const std::string& path) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file && (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG)) return std::nullopt;
  if (!file) fail_to("read", path);

  std::string text;
  std::array<char, BUFSIZ> buffer = {};
  while (text.size() <= limit && std::feof(file.get()) == 0) {
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file.get()));
    if (std::ferror(file.get()) != 0) fail_to("read", path);
  }
  return text;
}

}  // namespace

std::optional<std::string> read_source(const std::string& path) { return read_past(kMaxFileBytes, path); }

std::optional<std::string> read_file(const std::string& path) { return read_past(SIZE_MAX, path); }

fs::path resolved(const fs::path& path) {
  // Part by part, since a link may follow a `..` that leaves a folder that is yet to be made.
  fs::path file;
  std::error_code error;
  for (const fs::path& part : fs::absolute(path)) {
    file = fs::weakly_canonical(file / part, error);
    if (error) fail_to("reach", path, error.value());
  }
  return file;
}

bool is_same_file(const fs::path& first, const fs::path& second) {
  const fs::path one = resolved(first);
  const fs::path other = resolved(second);
  std::error_code missing;
  return one == other || fs::equivalent(one, other, missing);
}

void write_files(std::span<const OutputFile> files) {
  // Each draft lies beside its file, since only a rename within one file system is atomic.
  std::deque<TemporaryFolder> drafts;
  for (const OutputFile& file : files) {
    const fs::path folder = file.path.has_parent_path() ? file.path.parent_path() : ".";
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) fail_to("make the folder", folder, error.value());
    if (fs::is_directory(file.path, error)) fail_to("write", file.path, EISDIR);
    write_draft(drafts.emplace_back(folder, ".polyc-").path() / "draft", file);
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (std::rename((drafts[i].path() / "draft").c_str(), files[i].path.c_str()) != 0) fail_to("write", files[i].path);
  }
}

void require_room(const fs::path& folder) {
  // Not zero, since a tool that fails removes what it wrote.
  constexpr std::uintmax_t kLeastRoom = std::uintmax_t{16} << 20U;
  std::error_code error;
  if (fs::space(folder, error).available < kLeastRoom && !error) fail_to("write in", folder, ENOSPC);
}

TemporaryFolder::TemporaryFolder(const fs::path& parent, std::string_view prefix) {
  std::string pattern = (parent / fmt::format("{}XXXXXX", prefix)).string();
  if (mkdtemp(pattern.data()) == nullptr) fail_to("write in", parent);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace polyc
