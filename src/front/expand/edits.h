#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "base/support/span.h"

namespace polyc::expand {

/// The white space with which the line of `at` starts.
inline std::string_view indent_at(std::string_view text, std::size_t at) {
  const std::size_t line = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
  return text.substr(line, std::min(text.find_first_not_of(" \t", line), at) - line);
}

/// Changes to a stretch of source text. What they don't touch stays as it was written, comments and all.
class Edits {
 public:
  void replace(Span span, std::string text) {
    edits_.push_back({span.begin, span.end, edits_.size(), std::move(text)});
  }
  /// Insertions at one place come out in the order in which they were made.
  void insert(std::uint32_t at, std::string text) { replace({0, at, at}, std::move(text)); }

  /// Of two replacements that overlap, the first stands: desugaring can lead to the same text twice.
  std::string apply(std::string_view source, Span span) && {
    std::ranges::sort(edits_, {},
                      [](const Edit& edit) { return std::tuple(edit.begin, edit.end > edit.begin, edit.order); });
    std::string result;
    std::uint32_t at = span.begin;
    for (const Edit& edit : edits_) {
      if (edit.begin < at) continue;
      result.append(source.substr(at, edit.begin - at)).append(edit.text);
      at = edit.end;
    }
    return result.append(source.substr(at, span.end - std::min(at, span.end)));
  }

 private:
  struct Edit {
    std::uint32_t begin;
    std::uint32_t end;
    std::size_t order;
    std::string text;
  };

  std::vector<Edit> edits_;
};

}  // namespace polyc::expand
