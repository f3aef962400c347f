// Finishes the half-typed code at the cursor, just enough for the compiler to look at it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "driver/lsp/analysis/workspace.h"

namespace polyc::lsp {

/// A program in which a name that means nothing stands at the cursor, and has been looked up.
struct Probe {
  std::unique_ptr<Analysis> analysis;  ///< Null if no name can stand there.
  Span cursor;
};

/// Analyses `path` as if it held `text`, with the bytes [begin, end) replaced by that name.
Probe probe(Workspace& workspace, const std::string& path, std::string_view text, std::uint32_t begin,
            std::uint32_t end);

/// Whether `offset` is in a comment or a string.
bool is_in_prose(std::string_view text, std::uint32_t offset);

/// The arguments of a call that is being typed.
struct OpenCall {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t argument = 0;  ///< The one that holds the cursor.
};

/// The innermost around the cursor.
std::optional<OpenCall> find_open_call(std::string_view text, std::uint32_t offset);

}  // namespace polyc::lsp
