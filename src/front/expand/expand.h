#pragma once

#include <string>

#include "base/support/source.h"

namespace polyc {

class Checker;

namespace ast {
struct Program;
}

/// The program as one file of plain Rust, with a function for each variant. Its types must have been checked.
/// Given `only_variant`, a `poly fn` that has that variant keeps no other, and a call of another panics.
std::string expand_to_rust(const ast::Program& program, const Sources& sources, Checker& checker,
                           const std::string& only_variant);

}  // namespace polyc
