// Completion and hover inside `#[kernel(…)]`. They go by the text, since an attribute that is half typed has no tree.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "driver/lsp/features/completion.h"
#include "driver/lsp/features/hover.h"

namespace polyc::lsp {

/// For the word that starts at `begin`. Nothing if neither an option nor its value stands there.
std::optional<std::vector<Completion>> complete_option(std::string_view text, std::uint32_t begin);

std::optional<Hover> hover_option(const FileView& view, Span word);

}  // namespace polyc::lsp
