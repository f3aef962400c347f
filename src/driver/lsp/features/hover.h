#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/lsp/analysis/workspace.h"

namespace polyc::lsp {

struct Hover {
  Span span;
  std::vector<std::string> code;
  std::vector<std::string> paragraphs = {};  ///< In Markdown.
};

std::optional<Hover> hover(const FileView& view, std::uint32_t offset);

}  // namespace polyc::lsp
