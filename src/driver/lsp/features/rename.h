// A rename is complete and keeps the program's meaning, or else it throws a `RequestFailure` that says why not.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "driver/lsp/analysis/workspace.h"

namespace polyc::lsp {

struct TextEdit {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::string text;

  auto operator<=>(const TextEdit&) const = default;
};

/// By path.
using FileEdits = std::map<std::string, std::set<TextEdit>>;

/// The name at the cursor.
Span prepare_rename(const FileView& view, std::uint32_t offset);

/// In every program that holds one of the files which change.
FileEdits rename(Workspace& workspace, const std::string& path, std::uint32_t offset, const std::string& new_name);

}  // namespace polyc::lsp
