#include "driver/lsp/protocol/uri.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <filesystem>

namespace polyc::lsp {

std::string path_of_uri(std::string_view uri) {
  std::string_view rest;
  for (const std::string_view start : {"file:", "file://", "file://localhost"}) {
    if (uri.starts_with(start)) rest = uri.substr(start.size());
  }
  if (!rest.starts_with('/')) return std::string(uri);

  std::string path;
  for (std::size_t at = 0; at < rest.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = rest.data() + at + 1;
    const bool is_escape =
        rest[at] == '%' && at + 2 < rest.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    path += is_escape ? static_cast<char>(byte) : rest[at];
    if (is_escape) at += 2;
  }
  return std::filesystem::path(path).lexically_normal().string();
}

std::string uri_of_path(std::string_view path) {
  if (!path.starts_with('/')) return std::string(path);
  std::string uri = "file://";
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("/-._~").find(c) != std::string_view::npos;
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

}  // namespace polyc::lsp
