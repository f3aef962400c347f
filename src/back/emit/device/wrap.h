#pragma once

#include <string>
#include <string_view>

#include "back/emit/writer.h"

namespace polyc::emit {

/// `code`, broken into lines that fit where `out` will put them, after its outermost commas and operators.
std::string wrapped(std::string_view code, const Writer& out);

}  // namespace polyc::emit
