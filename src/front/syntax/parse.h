// Source text to syntax trees.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/support/diagnostics.h"
#include "base/support/source.h"
#include "front/syntax/items.h"

namespace polyc {

/// Gives the content of a file, or nothing if there is no such file.
using FileReader = std::function<std::optional<std::string>(const std::string& path)>;

/// What becomes of the code around a syntax error.
enum class Recovery : std::uint8_t {
  Cautious,  ///< All that could cause a false diagnostic is dropped.
  Hopeful,   ///< All that can be read is kept, for an editor to look at. Later diagnostics mean nothing.
};

/// Builds the trees of the root file, of the modules that it loads through `read`, and of the standard library.
/// The result is never null: text that could not be understood is reported, and stands as `Error` nodes.
std::unique_ptr<ast::Program> parse_program(const std::string& root_path, std::string root_text, const FileReader& read,
                                            Sources& sources, Diagnostics& diagnostics,
                                            Recovery recovery = Recovery::Cautious);

}  // namespace polyc
