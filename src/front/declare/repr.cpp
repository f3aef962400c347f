#include "front/declare/repr.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <vector>

#include "base/support/diagnostics.h"
#include "front/declare/codes.h"
#include "front/syntax/items.h"
#include "poly/device/launch.h"

namespace polyc::declare {
namespace {

using poly::device::kMostAlign;

/// The `N` of `align(N)`, or 1 after an error.
std::uint64_t read_align(const ast::Attribute& hint, Diagnostics& diagnostics) {
  std::uint64_t align = 0;
  if (hint.has_list && hint.args.size() == 1 && hint.args[0].kind == ast::Attribute::Kind::Integer) {
    const std::string& digits = hint.args[0].text;
    std::from_chars(digits.data(), digits.data() + digits.size(), align);
  }
  if (std::has_single_bit(align) && align <= kMostAlign) return align;
  diagnostics.error(codes::kInvalidAlign, hint.span,
                    "`align` takes a power of two up to {}, as in `#[repr(align(16))]`", kMostAlign);
  return 1;
}

bool has_only_unit_cases(const ast::Item& item) {
  const auto is_unit = [](const ast::Case& each) { return each.fields.style == ast::FieldStyle::Unit; };
  const auto* set = item.as<ast::Enumset>();
  return std::ranges::all_of(set != nullptr ? set->cases : item.as<ast::Enum>()->cases, is_unit);
}

/// False if the two can't stand together.
bool check_pair(const AdtDef& adt, const ast::Attribute& first, const ast::Attribute& second,
                Diagnostics& diagnostics) {
  const auto count = [&](std::string_view name) {
    return (first.text == name ? 1 : 0) + (second.text == name ? 1 : 0);
  };
  if (count("transparent") != 0) {
    diagnostics.error(codes::kTransparentWithOthers, second.span, "`#[repr(transparent)]` can't have other hints");
    return false;
  }
  if (count("align") != 0 || count("C") == 2 || count("Rust") == 2) return true;
  if (count("C") == 1 && count("Rust") == 0 && !has_only_unit_cases(*adt.item)) return true;
  const bool is_lint = count("Rust") == 0;
  diagnostics.error(is_lint ? codes::kNeedlessRepr : codes::kConflictingRepr, second.span,
                    "the hints `{}` and `{}` of `#[repr]` conflict", first.text, second.text);
  return is_lint;
}

}  // namespace

Repr read_repr(const AdtDef& adt, const Types& types, Diagnostics& diagnostics) {
  Repr repr;
  std::vector<const ast::Attribute*> taken;
  for (const ast::Attribute& attribute : adt.item->attributes) {
    if (attribute.text != "repr") continue;
    for (const ast::Attribute& hint : attribute.args) {
      const Type integer = types.scalar_named(hint.text);
      const bool is_integer = integer != nullptr && integer->is_integer();
      const auto agrees = [&](const ast::Attribute* earlier) { return check_pair(adt, *earlier, hint, diagnostics); };
      if (hint.text == "align") {
        if (!std::ranges::all_of(taken, agrees)) continue;
        taken.push_back(&hint);
        repr.align = std::max(repr.align, read_align(hint, diagnostics));
      } else if (!is_integer && hint.text != "C" && hint.text != "Rust" && hint.text != "transparent") {
        diagnostics.error(codes::kUnknownRepr, hint.span, "Poly has no `#[repr({})]`", hint.text)
            .note("`#[repr]` takes `C`, `transparent`, `align(N)`, or on an enum an integer type of up to 64 bits");
      } else if (!hint.is_bare_word()) {
        diagnostics.error(codes::kUnknownRepr, hint.span, "this hint is one word, as in `#[repr({})]`", hint.text);
      } else if (is_integer && !adt.is_enum) {
        diagnostics.error(codes::kMisplacedRepr, hint.span, "`#[repr({})]` belongs on an enum", hint.text);
      } else if (hint.text == "transparent" && adt.item->is<ast::Enumset>()) {
        diagnostics.error(codes::kMisplacedRepr, hint.span, "an enumset can't be `transparent`");
      } else if (std::ranges::all_of(taken, agrees)) {
        taken.push_back(&hint);
        if (is_integer) repr.integer = integer;
        repr.is_c |= hint.text == "C";
        repr.is_transparent |= hint.text == "transparent";
        repr.is_written = true;
      }
    }
  }
  return repr;
}

}  // namespace polyc::declare
