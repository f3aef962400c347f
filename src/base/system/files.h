// Reading and writing files. What goes wrong is thrown as a `SystemError`.
#pragma once

#include <cstdio>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/system/error.h"

namespace polyc {

/// Gives nothing if there is no such file. Of one that is larger than a source may be, reads just enough to show that.
std::optional<std::string> read_source(const std::string& path);

/// Gives nothing if there is no such file.
std::optional<std::string> read_file(const std::string& path);

struct OutputFile {
  std::filesystem::path path;
  std::string_view content;
};

/// The file that `path` leads to, through links, whether it exists yet or not. Throws if that can't be known.
std::filesystem::path resolved(const std::filesystem::path& path);

/// Whether the two lead to one file, or will once it is written.
bool is_same_file(const std::filesystem::path& first, const std::filesystem::path& second);

/// Replaces none of the files until all are written in full. Makes their folders.
void write_files(std::span<const OutputFile> files);

/// Throws if the disk of `folder` is nearly full, which would explain why a tool failed there.
void require_room(const std::filesystem::path& folder);

/// A failure shows in `std::ferror`.
inline void print(std::FILE* stream, std::string_view text) { std::fwrite(text.data(), 1, text.size(), stream); }

/// A new folder that only this user can enter, and that goes with this object.
class TemporaryFolder {
 public:
  TemporaryFolder(const std::filesystem::path& parent, std::string_view prefix);
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace polyc
