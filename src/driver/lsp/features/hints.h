#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "driver/lsp/analysis/workspace.h"

namespace polyc::lsp {

struct Hint {
  enum class Kind : std::uint8_t { Type, Move, Divergence, Idling };
  Kind kind = Kind::Type;
  std::uint32_t offset = 0;
  std::string label;
  std::string tooltip = {};  ///< In Markdown.
};

/// The types and moves of variables, in the variant that `document` views or else in all, where threads part, and
/// where lanes idle.
std::vector<Hint> hints(const FileView& view, const Document* document);

}  // namespace polyc::lsp
