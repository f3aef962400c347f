// A compact form of syntax trees and their sources, which loads many times faster than they parse.
#pragma once

#include <string>
#include <string_view>

#include "base/support/source.h"
#include "front/syntax/items.h"

namespace polyc::syntax {

/// Holds every file of `sources`, and the tree under `root`.
std::string write_archive(const ast::Item& root, const Sources& sources);

/// Adds the files to `sources` as library files and the nodes to `program`, under new ids. Gives the root.
/// The bytes must come from `write_archive` in the same build.
const ast::Item* read_archive(std::string_view bytes, ast::Program& program, Sources& sources);

/// The archive of the standard library, which the build makes.
std::string_view library_archive();

}  // namespace polyc::syntax
