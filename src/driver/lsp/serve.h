#pragma once

#include <string>

namespace polyc::lsp {

/// Speaks the Language Server Protocol on standard input and output. Returns whether the client shut it down first.
bool serve(const std::string& version);

}  // namespace polyc::lsp
