#pragma once

#include <cstdint>

namespace polyc::ir {

/// The IR passes through four forms, in this order. The tables of operations, statements and checks say which forms
/// have each.
enum class Form : std::uint8_t {
  /// From lowering: source types, and flat. A value operand is a constant, a place (which copies) or a `Move`; an index
  /// or bound inside a place is a local or a constant; any other value is the whole right side of an `Assign`.
  Generic,
  Concrete,   ///< From instantiation: machine types, and still flat.
  Scheduled,  ///< The same, with no `Dispatch` left.
  Folded,     ///< For printing: temporaries are put back into expression trees wherever the order of evaluation allows.
};

struct Forms {
  Form first = Form::Generic;
  Form last = Form::Folded;

  constexpr bool contains(Form form) const { return first <= form && form <= last; }
};

inline constexpr Forms kOnlyGeneric = {.last = Form::Generic};
inline constexpr Forms kUnscheduled = {.last = Form::Concrete};
inline constexpr Forms kOnceConcrete = {.first = Form::Concrete};
inline constexpr Forms kOnlyFolded = {.first = Form::Folded};

}  // namespace polyc::ir
