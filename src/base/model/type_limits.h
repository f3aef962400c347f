// The limit on a type's size. Types share their parts, so a short program can make one that no stage could walk.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "base/model/codes.h"
#include "base/model/type.h"
#include "base/support/diagnostics.h"

namespace polyc {

/// Counted as if the type were written out, so that one that doubles at each step is stopped early.
inline constexpr std::uint64_t kMaxTypeParts = 65'536;
inline constexpr std::uint32_t kMaxTypeDepth = 1'024;

/// Takes at most as many steps as the limit. `follow` gives what a part stands for.
template <typename Follow = std::identity>
bool has_too_many_parts(Type type, const Follow& follow = {}) {
  std::uint64_t parts = 0;
  const auto passes_limit = [&](const auto& self, Type part) -> bool {
    return ++parts > kMaxTypeParts ||
           std::ranges::any_of(follow(part)->args, [&](Type arg) { return self(self, arg); });
  };
  return passes_limit(passes_limit, type);
}

inline void report_too_many_parts(Diagnostics& diagnostics, Span span) {
  diagnostics.error(model::codes::kTypeTooLarge, span, "this type is too large: it is past the limit of 65,536 parts")
      .help("use a struct or an array in place of nested tuples");
}

}  // namespace polyc
