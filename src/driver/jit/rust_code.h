// A program that calls Rust is compiled whole when it is translated, by other tools than NVRTC.
#pragma once

#include <span>
#include <string>

#include "driver/jit/back_ends.h"
#include "driver/jit/translation.h"

namespace polyc::jit {

/// Builds the crates that `translation` calls, and adds them and their files to it. Mismatches go to `compilation`.
void add_rust_code(Translation& translation, Compilation& compilation);

/// Whether translating again might give the PTX that `code` lacks.
bool may_gain_ptx(const emit::Loadable& code);

CudaImage image_with_rust(const emit::Loadable& code, std::span<const std::string> entries);

}  // namespace polyc::jit
