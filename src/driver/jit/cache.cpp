#include "driver/jit/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <system_error>
#include <utility>
#include <vector>

#include "base/system/error.h"
#include "base/system/process.h"
#include "driver/jit/digest.h"

namespace polyc::jit {
namespace {

namespace fs = std::filesystem;

/// Named for the version of the format. Files are only ever removed from this, whatever else the user's folder holds.
constexpr const char* kEntriesFolder = "entries-1";
constexpr std::string_view kDraftPrefix = "draft-";
constexpr std::uint64_t kDefaultCapacity = std::uint64_t{256} << 20U;
/// An older draft's writer is taken to be dead.
constexpr std::time_t kDraftSeconds = 600;

fs::path user_cache_folder() {
  if (const std::string chosen = environment("POLY_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const fs::path caches = environment("XDG_CACHE_HOME"); caches.is_absolute()) return caches / "polyc";
  const fs::path home = environment("HOME");
  return home.empty() ? home : home / ".cache" / "polyc";
}

std::uint64_t user_cache_capacity() {
  const std::string text = environment("POLY_CACHE_SIZE");
  if (text.empty()) return kDefaultCapacity;
  std::uint64_t size = 0;
  const auto [unit, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  for (const std::string_view name : {"", "K", "M", "G"}) {
    if (error == std::errc() && name == unit) return size;
    size = std::min(size, UINT64_MAX >> 10U) << 10U;
  }
  throw SystemError(fmt::format("POLY_CACHE_SIZE is `{}`, which is no size such as 500M or 2G", text));
}

void make_private_folders(const fs::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno != ENOENT || !folder.has_parent_path()) return;
  make_private_folders(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
}

bool is_own(const Descriptor& file, mode_t forbidden) {
  struct stat status = {};
  return fstat(file.get(), &status) == 0 && status.st_uid == geteuid() && (status.st_mode & forbidden) == 0;
}

/// The entries hold code that this process will run, so nobody else may have written them.
Descriptor open_entries(const fs::path& path) {
  make_private_folders(path);
  const Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) return Descriptor();
  if (is_own(folder, S_IWOTH)) {
    mkdirat(folder.get(), kEntriesFolder, S_IRWXU);
    Descriptor entries(openat(folder.get(), kEntriesFolder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!entries || is_own(entries, S_IWGRP | S_IWOTH)) return entries;
  }
  static std::atomic_flag has_warned;
  if (!has_warned.test_and_set()) {
    std::fprintf(stderr, "polyc: warning: the cache `%s` is not used, as another user owns it or can write to it\n",
                 path.c_str());
  }
  return Descriptor();
}

/// Covers the key too, so that a whole entry under the wrong name is damaged.
std::string entry_head(const std::string& key, std::string_view bytes) {
  return Key().add(key).add(digest_of(bytes)).digest() + '\n';
}

struct EntryFile {
  std::pair<std::time_t, long> last_use;
  std::string name;
  std::uint64_t size = 0;
};

std::vector<EntryFile> list_entries(const Descriptor& entries) {
  std::vector<EntryFile> files;
  dirent** names = nullptr;
  const int count = scandirat(entries.get(), ".", &names, nullptr, nullptr);
  for (int i = 0; i < count; ++i) {
    struct stat status = {};
    if (fstatat(entries.get(), names[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode)) {
      files.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                       names[i]->d_name,
                       static_cast<std::uint64_t>(status.st_size)});
    }
    std::free(names[i]);
  }
  std::free(static_cast<void*>(names));
  return files;
}

}  // namespace

Cache Cache::of_user() { return {user_cache_folder(), user_cache_capacity()}; }

Cache::Cache(const fs::path& folder, std::uint64_t capacity)
    : entries_(folder.empty() || capacity == 0 ? Descriptor() : open_entries(folder)), capacity_(capacity) {}

std::optional<std::string> Cache::find(const std::string& key) const {
  if (!entries_) return std::nullopt;
  const Descriptor file(openat(entries_.get(), key.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!file || !is_own(file, S_IWGRP | S_IWOTH)) return std::nullopt;
  const std::string entry = file.read_all().value_or("");
  const std::size_t head_size = entry.find('\n') + 1;
  std::string bytes = entry.substr(head_size);
  if (entry.compare(0, head_size, entry_head(key, bytes)) != 0) return std::nullopt;
  futimens(file.get(), nullptr);
  return bytes;
}

void Cache::keep(const std::string& key, std::string_view bytes) const {
  if (!entries_) return;
  // Containers that share the folder may have one process number, hence the time.
  const std::string draft =
      fmt::format("{}{}-{}", kDraftPrefix, gettid(), std::chrono::system_clock::now().time_since_epoch().count());
  const Descriptor file(openat(entries_.get(), draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) return;
  // No fsync: what a power cut leaves of an entry fails its digest.
  const std::string entry = entry_head(key, bytes).append(bytes);
  if (entry.size() > capacity_ || !file.write_all(entry) ||
      renameat(entries_.get(), draft.c_str(), entries_.get(), key.c_str()) != 0) {
    unlinkat(entries_.get(), draft.c_str(), 0);
  }
  trim();
}

void Cache::trim() const {
  std::vector<EntryFile> files = list_entries(entries_);
  std::ranges::sort(files, std::greater(), &EntryFile::last_use);
  const std::time_t now = std::time(nullptr);
  std::uint64_t total = 0;
  for (const EntryFile& file : files) {
    const bool is_abandoned = file.name.starts_with(kDraftPrefix) && now - file.last_use.first > kDraftSeconds;
    if (!is_abandoned) total += file.size;
    if (is_abandoned || total > capacity_) unlinkat(entries_.get(), file.name.c_str(), 0);
  }
}

}  // namespace polyc::jit
