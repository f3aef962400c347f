#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "driver/lsp/analysis/workspace.h"
#include "driver/lsp/features/category.h"

namespace polyc::lsp {

struct Completion {
  std::string name;
  Category category = Category::Keyword;
  std::string detail = {};
  std::string doc = {};
  int rank = 0;  ///< Lower is likelier.
};

struct Completions {
  std::uint32_t begin = 0;  ///< Of the word that is being typed.
  std::vector<Completion> list;
};

/// `is_triggered`: the user didn't ask, but typed `.`, `:` or `[`.
Completions complete(Workspace& workspace, const std::string& path, std::string_view text, std::uint32_t offset,
                     bool is_triggered);

}  // namespace polyc::lsp
