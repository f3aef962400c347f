#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "base/support/span.h"

namespace polyc {

inline constexpr std::size_t kMaxFileBytes = std::size_t{16} << 20;

/// Both count from 1. A column counts characters, not bytes.
struct LineColumn {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

struct SourceFile {
  FileId id = 0;
  std::string path;  ///< As the user wrote it, or relative to that for a module.
  std::string text;
  bool is_library = false;
  std::vector<std::uint32_t> line_starts;

  LineColumn locate(std::uint32_t offset) const;
  /// Without its line ending.
  std::string_view line_text(std::uint32_t line) const;
};

/// Owns the text of every file in a compilation.
class Sources {
 public:
  const SourceFile& add(std::string path, std::string text, bool is_library = false);
  const SourceFile& file(FileId id) const { return files_[id]; }
  const std::deque<SourceFile>& files() const { return files_; }
  std::string_view text(Span span) const;
  LineColumn locate(Span span) const { return file(span.file).locate(span.begin); }

 private:
  std::deque<SourceFile> files_;
};

}  // namespace polyc
