// Limits on a file's shape, which let every later stage recurse over its tree.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/support/diagnostics.h"
#include "front/syntax/codes.h"

namespace polyc::syntax {

inline constexpr std::uint32_t kMaxNesting = 256;
inline constexpr std::uint32_t kMaxChainTerms = 2000;
/// Of `|` in one pattern: enough to list every `u16`.
inline constexpr std::uint32_t kMaxAlternatives = 65536;
/// Chains inside chains multiply the two limits above, so the depth of the tree has one of its own.
inline constexpr std::uint32_t kMaxTreeDepth = 4096;

enum class Limit : std::uint8_t { Nesting, Chain, Alternatives, TreeDepth };

inline void report_limit(Diagnostics& diagnostics, Limit limit, Span span) {
  switch (limit) {
    case Limit::Nesting:
      diagnostics.error(codes::kLimit, span, "this is past the limit on nesting, which is {} deep", kMaxNesting)
          .help("move the inner part into a function, a `let` or a type alias");
      break;
    case Limit::Chain:
      diagnostics.error(codes::kLimit, span, "this chain is past the limit of 2,000 terms")
          .help("break it up with `let`, or use a loop or a `match`");
      break;
    case Limit::Alternatives:
      diagnostics.error(codes::kLimit, span, "this run of `|` is past the limit of 2,000 terms, or 65,536 in a pattern")
          .help("break it up with `let`, or use ranges or a table");
      break;
    case Limit::TreeDepth:
      diagnostics.error(codes::kLimit, span, "the nesting of these chains is past the limit of 4,096 terms in depth")
          .help("break them up with `let`");
      break;
  }
}

}  // namespace polyc::syntax
