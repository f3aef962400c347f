// Completion and hover for the attributes of a kernel's parameters. They go by the text, as those of its options do.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "driver/lsp/features/completion.h"
#include "driver/lsp/features/hover.h"

namespace polyc::lsp {

/// For the word that starts at `begin`. Nothing unless the name of a parameter's attribute stands there.
std::optional<std::vector<Completion>> complete_param_attribute(std::string_view text, std::uint32_t begin);

/// For the word that `word` spans.
std::optional<Hover> hover_param_attribute(const FileView& view, Span word);

}  // namespace polyc::lsp
