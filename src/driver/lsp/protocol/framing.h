// The headers that set one message off from the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace polyc::lsp {

struct Frame {
  enum class Kind : std::uint8_t { Incomplete, Message, Malformed };
  Kind kind = Kind::Incomplete;
  /// How many bytes to drop: none if it is incomplete, and else at least one.
  std::size_t size = 0;
  std::string_view text = {};  ///< The message, or what is wrong.
};

/// What `bytes` start with. Malformed bytes reach up to where the next header may begin.
Frame first_frame(std::string_view bytes);

std::string framed(std::string_view message);

}  // namespace polyc::lsp
