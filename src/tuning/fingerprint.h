#pragma once

#include <string>

#include "ir/module.h"

namespace polyc::tuning {

/// A digest of the user's code that a concrete kernel reaches, with its types, constants and `fp`. Comments, the names
/// of variables, unrelated items and the options that make a plan leave it as it is.
std::string fingerprint_of(const ir::Kernel& kernel);

}  // namespace polyc::tuning
