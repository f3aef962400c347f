#pragma once

#include <string>

namespace polyc {

/// Unicode's NFC, in which `é` is spelt one way, whether it was typed as one character or as `e` and an accent.
std::string normal_form(std::string text);

}  // namespace polyc
