// The macros that Poly has.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace polyc::syntax {

struct Macro {
  enum class Kind : std::uint8_t { Assert, AssertEqual, AssertNotEqual, Panic, Print, PrintLine, Matches };
  std::string_view name;
  Kind kind;
  std::string_view lead = {};  ///< What a panic says before the user's own words.
};

inline constexpr auto kMacros = std::to_array<Macro>({
    {"assert", Macro::Kind::Assert},
    {"assert_eq", Macro::Kind::AssertEqual},
    {"assert_ne", Macro::Kind::AssertNotEqual},
    {"debug_assert", Macro::Kind::Assert},
    {"debug_assert_eq", Macro::Kind::AssertEqual},
    {"debug_assert_ne", Macro::Kind::AssertNotEqual},
    {"panic", Macro::Kind::Panic},
    {"unreachable", Macro::Kind::Panic, "internal error: entered unreachable code"},
    {"todo", Macro::Kind::Panic, "not yet implemented"},
    {"unimplemented", Macro::Kind::Panic, "not implemented"},
    {"print", Macro::Kind::Print},
    {"println", Macro::Kind::PrintLine},
    {"matches", Macro::Kind::Matches},
});

inline const Macro* find_macro(std::string_view name) {
  const auto* found = std::ranges::find(kMacros, name, &Macro::name);
  return found == kMacros.end() ? nullptr : found;
}

}  // namespace polyc::syntax
