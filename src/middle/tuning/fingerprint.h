#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/ir/module.h"

namespace polyc::tuning {

/// A digest of the user's code that a concrete kernel reaches, with its types, constants and `fp`. Comments, the names
/// of variables, unrelated items and the options that make a plan leave it as it is.
std::string fingerprint_of(const ir::Kernel& kernel);

/// `Unknown` is for a fingerprint from a polyc that made other IR of the same source.
enum class Likeness : std::uint8_t { Same, Changed, Unknown };

Likeness compare_fingerprints(std::string_view stored, std::string_view current);

}  // namespace polyc::tuning
