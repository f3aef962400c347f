#pragma once

#include <string_view>

namespace polyc {

/// A file that the build put in the program.
struct EmbeddedFile {
  std::string_view stem;
  std::string_view text;
};

}  // namespace polyc
