#include "base/model/value_text.h"

#include <fmt/core.h>

#include "base/model/value.h"

namespace polyc {

std::string scalar_to_string(std::uint64_t bits, Type type) {
  if (type->is(TypeKind::Bool)) return bits != 0 ? "true" : "false";
  if (type->is_signed()) return std::to_string(extend(bits, type));
  if (!type->is_float()) return std::to_string(bits);

  const double value = float_from_bits(bits, type);
  std::string text = type->is(TypeKind::F64) ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return text;
}

}  // namespace polyc
