#pragma once

#include <string_view>

namespace polyc {

/// Names a kind of diagnostic. Each stage lists its own in a `codes.h`, so that a new one rebuilds only that stage.
/// An error that rustc also has keeps rustc's code; Poly's own errors start with P, and warnings with W.
struct Code {
  std::string_view id;
  /// For a lint, the name by which `#[allow]` silences it. Every warning is one, and so are some errors.
  std::string_view lint = {};
};

}  // namespace polyc
