#pragma once

#include <cstdint>
#include <vector>

#include "driver/lsp/analysis/workspace.h"

namespace polyc::lsp {

/// Several if the name's meaning differs by variant.
std::vector<Span> definitions(const FileView& view, std::uint32_t offset);

/// The occurrences of the name at the cursor, and of all that is tied to it, in source order.
std::vector<const Occurrence*> references(const FileView& view, std::uint32_t offset);

/// Of the two meanings of a shorthand field, only the variable.
std::span<const Occurrence> main_meanings(const FileView& view, std::uint32_t offset);

}  // namespace polyc::lsp
