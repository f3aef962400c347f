// Where the lanes of a kernel's warps idle and what its plan does about that, in words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/support/span.h"
#include "middle/cut/decision.h"

namespace polyc::explain {

/// A loop that cells leave at different times, or a costly branch on which they part.
struct Spot {
  Span span;            ///< In the user's code: the call, if the statement is the library's.
  std::string figure;   ///< What it would cost in order.
  std::string outcome;  ///< In a word or two, such as "refilled" or "left alone".
  std::string reason;   ///< What that means, or why.
  std::string advice;   ///< What the user can do. It may be empty.
  bool is_left_alone = false;
};

/// Its figure, its reason, and its advice if it has any.
std::vector<std::string> sentences_of(const Spot& spot);

struct Fact {
  std::string_view label;
  std::string text;
};

struct Idling {
  std::vector<Spot> spots;  ///< In source order, as is the next.
  std::vector<Span> even;   ///< The costly loops and branches that are the same in every cell.
  std::vector<Fact> frame;  ///< What a cut kernel keeps between its phases, and where.
};

Idling find_idling(const middle::cut::Decision& decision);

}  // namespace polyc::explain
