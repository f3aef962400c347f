#pragma once

#include <compare>
#include <cstdint>

namespace polyc {

using FileId = std::uint32_t;

/// Numbers the AST nodes of a whole program, in source order within a file. Zero is no node.
using NodeId = std::uint32_t;

/// The bytes [begin, end) of a source file.
struct Span {
  FileId file = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  /// From the start of this span to the end of `last`.
  Span to(Span last) const { return {file, begin, last.end}; }

  auto operator<=>(const Span&) const = default;
};

}  // namespace polyc
