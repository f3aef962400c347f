// What the client's notifications do to the open documents. Each gives the path, and changes nothing if it throws.
#pragma once

#include <string>

#include "driver/lsp/protocol/document.h"
#include "driver/lsp/protocol/json.h"

namespace polyc::lsp {

std::string open_document(Snapshot& snapshot, const Json& params);
std::string change_document(Snapshot& snapshot, const Json& params);
std::string close_document(Snapshot& snapshot, const Json& params);
std::string view_variant(Snapshot& snapshot, const Json& argument);

}  // namespace polyc::lsp
