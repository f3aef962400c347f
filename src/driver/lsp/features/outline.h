#pragma once

#include <string>
#include <vector>

#include "driver/lsp/analysis/workspace.h"
#include "driver/lsp/features/category.h"

namespace polyc::lsp {

struct OutlineEntry {
  std::string name;
  Category category = Category::Function;
  Span name_span;
  Span span;  ///< Holds `name_span`, and the spans of the children.
  std::vector<OutlineEntry> children = {};
};

std::vector<OutlineEntry> outline(const FileView& view);

}  // namespace polyc::lsp
