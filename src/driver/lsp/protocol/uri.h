#pragma once

#include <string>
#include <string_view>

namespace polyc::lsp {

/// An absolute path for a local file. Any other URI, such as an unsaved buffer's, stays as it is.
std::string path_of_uri(std::string_view uri);

std::string uri_of_path(std::string_view path);

}  // namespace polyc::lsp
