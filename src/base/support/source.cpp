#include "base/support/source.h"

#include <algorithm>
#include <utility>

#include "base/support/unicode.h"

namespace polyc {

LineColumn SourceFile::locate(std::uint32_t offset) const {
  const auto next = std::ranges::upper_bound(line_starts, offset);
  const std::uint32_t start = *(next - 1);
  std::string_view line = std::string_view(text).substr(start, offset - start);
  if (start == 0) line = without_byte_order_mark(line);
  const std::size_t before = count_characters(line);
  return {static_cast<std::uint32_t>(next - line_starts.begin()), static_cast<std::uint32_t>(before + 1)};
}

std::string_view SourceFile::line_text(std::uint32_t line) const {
  const std::size_t start = line_starts[line - 1];
  const std::size_t end = line < line_starts.size() ? line_starts[line] - 1 : text.size();
  std::string_view result = std::string_view(text).substr(start, end - start);
  if (result.ends_with('\r')) result.remove_suffix(1);
  return result;
}

const SourceFile& Sources::add(std::string path, std::string text, bool is_library) {
  std::vector<std::uint32_t> line_starts = {0};
  for (std::size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1)) {
    line_starts.push_back(static_cast<std::uint32_t>(at + 1));
  }
  const auto id = static_cast<FileId>(files_.size());
  files_.push_back({id, std::move(path), std::move(text), is_library, std::move(line_starts)});
  return files_.back();
}

std::string_view Sources::text(Span span) const {
  return std::string_view(file(span.file).text).substr(span.begin, span.end - span.begin);
}

}  // namespace polyc
