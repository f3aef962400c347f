#pragma once

#include <vector>

#include "driver/lsp/analysis/workspace.h"
#include "driver/lsp/features/category.h"

namespace polyc::lsp {

struct Highlight {
  Span span;
  Category category = Category::Variable;
  bool is_declaration = false;
  bool is_library = false;
};

/// In order, and none over another. Keywords, literals and comments are there for editors that have no grammar.
std::vector<Highlight> highlights(const FileView& view);

}  // namespace polyc::lsp
