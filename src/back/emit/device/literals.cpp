#include "back/emit/device/literals.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "base/model/value.h"

namespace polyc::emit {
namespace {

constexpr std::uint64_t kMaxInt = std::numeric_limits<std::int32_t>::max();

/// A large number that isn't round is most likely a mask or a hash's multiplier.
bool reads_best_in_hex(std::uint64_t value) { return value >= 0xffff && value % 1000 != 0; }

std::string integer_literal(std::uint64_t bits, Type type, TypeCarried carried) {
  std::string digits;
  if (type->is_unsigned()) {
    digits = reads_best_in_hex(bits) ? fmt::format("{:#x}", bits) : fmt::format("{}", bits);
    const bool is_typed_by_suffix = type->is(TypeKind::U32) && carried == TypeCarried::Exact;
    if (bits > kMaxInt || is_typed_by_suffix) digits += 'u';
  } else if (bits == min_bits(type) && type->bits() >= 32) {
    // Without its sign, the lowest value doesn't fit its type.
    digits = fmt::format("(-{} - 1)", max_bits(type));
  } else {
    digits = fmt::format("{}", extend(bits, type));
  }
  const bool needs_type = carried == TypeCarried::Exact && type->bits() != 32;
  return needs_type ? fmt::format("{}{{{}}}", to_string(type), digits) : digits;
}

std::string float_literal(std::uint64_t bits, Type type) {
  const double value = float_from_bits(bits, type);
  if (type->bits() == 16)
    return fmt::format("{}{{{:#06x} /* {} */}}", to_string(type), bits, static_cast<float>(value));
  const bool is_single = type->is(TypeKind::F32);
  const int kind = is_single ? std::fpclassify(static_cast<float>(value)) : std::fpclassify(value);
  if (kind != FP_NORMAL && kind != FP_ZERO) {
    return fmt::format("bit_cast<{}>({:#x}{} /* {:g} */)", to_string(type), bits, is_single ? "u" : "ull", value);
  }
  std::string digits = is_single ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return is_single ? digits + 'f' : digits;
}

}  // namespace

std::string scalar_literal(std::uint64_t bits, Type type, TypeCarried carried) {
  if (type->is(TypeKind::Bool)) return bits != 0 ? "true" : "false";
  return type->is_float() ? float_literal(bits, type) : integer_literal(bits, type, carried);
}

}  // namespace polyc::emit
