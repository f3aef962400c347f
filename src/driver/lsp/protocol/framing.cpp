#include "driver/lsp/protocol/framing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

namespace polyc::lsp {
namespace {

constexpr std::string_view kLengthHeader = "content-length:";
constexpr std::size_t kLongestHeader = 4096;
constexpr std::size_t kLongestMessage = std::size_t{1} << 28U;

/// Whether `bytes` agree with the length's header, as far as both go.
bool may_start_length(std::string_view bytes) {
  const std::size_t count = std::min(bytes.size(), kLengthHeader.size());
  return std::ranges::equal(bytes.substr(0, count), kLengthHeader.substr(0, count),
                            [](unsigned char written, char lower) { return std::tolower(written) == lower; });
}

Frame malformed(std::string_view bytes, std::string_view problem) {
  std::size_t size = 1;
  while (size < bytes.size() && !may_start_length(bytes.substr(size))) ++size;
  return {Frame::Kind::Malformed, size, problem};
}

std::optional<std::size_t> read_length(std::string_view value) {
  value.remove_prefix(std::min(value.find_first_not_of(" \t"), value.size()));
  value = value.substr(0, value.find_last_not_of(" \t") + 1);
  std::size_t length = 0;
  const char* last = value.data() + value.size();
  const auto [stop, status] = std::from_chars(value.data(), last, length);
  return status == std::errc() && stop == last && length <= kLongestMessage ? std::optional(length) : std::nullopt;
}

bool is_header_name(std::string_view name) {
  return std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '-'; });
}

}  // namespace

Frame first_frame(std::string_view bytes) {
  const std::string_view head = bytes.substr(0, kLongestHeader);
  std::optional<std::size_t> length;
  std::size_t at = 0;
  while (true) {
    const std::size_t newline = head.find('\n', at);
    std::string_view line = head.substr(at, newline - at);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (!is_header_name(line.substr(0, line.find(':')))) return malformed(bytes, "expected a header");
    if (newline == std::string_view::npos) {
      return head.size() == kLongestHeader ? malformed(bytes, "the header is too long") : Frame{};
    }
    at = newline + 1;
    if (line.empty()) break;
    if (line.find(':') == std::string_view::npos) return malformed(bytes, "expected a header");
    if (!may_start_length(line)) continue;
    if (length) return malformed(bytes, "`Content-Length` is given twice");
    length = read_length(line.substr(kLengthHeader.size()));
    if (!length) return malformed(bytes, "`Content-Length` is not a number of bytes up to 256 MiB");
  }
  if (!length) return malformed(bytes, "the header has no `Content-Length`");
  if (bytes.size() - at < *length) return {};
  return {Frame::Kind::Message, at + *length, bytes.substr(at, *length)};
}

std::string framed(std::string_view message) {
  return fmt::format("Content-Length: {}\r\n\r\n{}", message.size(), message);
}

}  // namespace polyc::lsp
