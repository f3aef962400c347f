// Lines of source, with marks and their texts drawn under them.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "base/support/source.h"
#include "base/support/styled_text.h"

namespace polyc {

struct SpanMark {
  Span span;
  std::string_view text;
  char symbol = '-';
  TextStyle style = TextStyle::Margin;
};

/// Draws the lines that `marks` touch, which are all in `file`. The first mark lies on top of the others.
/// Line numbers take `gutter` columns, and count on from `lines_before` if `file` is an excerpt.
void draw_snippet(StyledText& out, const SourceFile& file, std::span<const SpanMark> marks, std::size_t gutter,
                  std::uint32_t lines_before = 0);

}  // namespace polyc
