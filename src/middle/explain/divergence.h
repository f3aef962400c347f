// Where the threads of a warp stay together in a merged `poly fn`, and where they part.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/support/span.h"

namespace polyc::explain {

/// Names of variants, in the order in which their `poly fn` declares them.
using Variants = std::vector<std::string>;

/// One branch on the variant. The threads meet again after it.
struct Parting {
  Span span;  ///< From the first of the code that it guards to the last.
  /// Each group runs code of its own, one group after the other.
  std::vector<Variants> groups;
  Variants waiting;         ///< These come to the branch and have nothing to do in it.
  bool is_in_loop = false;  ///< Here, or in a caller up to the `poly fn`.
  /// Each group only picks a constant or a variable, for which a GPU needs no jump.
  bool only_picks_values = false;

  bool operator==(const Parting&) const = default;
};

/// A source line that has code left after merging and simplifying.
struct Line {
  std::uint32_t number = 0;
  bool has_shared_code = false;  ///< All the variants that call the function run some of it together.
  std::vector<Variants> groups;  ///< Each runs some of it without the others.
  /// The functions that it calls in which threads part, at any depth, other than to pick values.
  std::vector<std::string> parts_inside;

  bool operator==(const Line&) const = default;
};

struct Listing {
  std::string name;
  Span name_span;
  Span span;  ///< The whole item.
  Variants variants;
  std::vector<Line> lines;        ///< In order.
  std::vector<Parting> partings;  ///< In order. Those of its closures too, but not those of other functions.

  bool operator==(const Listing&) const = default;
};

/// A `poly fn` of the user's, merged over all its variants, whatever the schedules of the kernels.
struct Divergence : Listing {
  /// Why there are no lines, in words. Empty if there are.
  std::string unavailable;
  /// The user's ordinary functions that were merged with it, because their instances differ by variant.
  std::vector<Listing> helpers;
};

}  // namespace polyc::explain
