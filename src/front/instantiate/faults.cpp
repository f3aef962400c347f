#include "front/instantiate/faults.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <string_view>

#include "base/ir/arithmetic.h"
#include "base/model/value.h"
#include "base/model/value_text.h"

namespace polyc::instantiate {
namespace {

using ir::CheckKind;
using ir::Op;
using FaultMessage = std::optional<std::string>;

std::string would_overflow(TypedBits left, std::string_view symbol, TypedBits right) {
  return fmt::format("attempt to compute `{0}_{1} {2} {3}_{1}`, which would overflow", show(left), to_string(left.type),
                     symbol, show(right));
}

FaultMessage division_failure(bool is_remainder, TypedBits dividend, TypedBits divisor) {
  if (divisor.bits == 0) {
    return is_remainder
               ? fmt::format("attempt to calculate the remainder of `{}` with a divisor of zero", show(dividend))
               : fmt::format("attempt to divide `{}` by zero", show(dividend));
  }
  const Type type = dividend.type;
  if (!type->is_signed() || dividend.bits != min_bits(type) || extend(divisor.bits, type) != -1) return std::nullopt;
  return would_overflow(dividend, is_remainder ? "%" : "/", divisor);
}

FaultMessage range_failure(std::uint64_t start, std::uint64_t end, std::uint64_t length) {
  if (start > length) return fmt::format("range start index {} out of range for slice of length {}", start, length);
  if (end > length) return fmt::format("range end index {} out of range for slice of length {}", end, length);
  if (start > end) return fmt::format("slice index starts at {} but ends at {}", start, end);
  return std::nullopt;
}

}  // namespace

FaultMessage overflow_failure(Op op, std::span<const TypedBits> operands) {
  const TypedBits left = operands[0];
  if (!left.type->is_integer()) return std::nullopt;
  switch (op) {
    case Op::Neg:
      if (!overflows(Op::Sub, left.type, 0, left.bits)) return std::nullopt;
      return fmt::format("attempt to negate `{}_{}`, which would overflow", show(left), to_string(left.type));
    case Op::Add:
    case Op::Sub:
    case Op::Mul: {
      if (!overflows(op, left.type, left.bits, operands[1].bits)) return std::nullopt;
      return would_overflow(left, ir::info_of(op).symbol, operands[1]);
    }
    case Op::Shl:
    case Op::Shr:
      if (operands[1].bits < left.type->bits()) return std::nullopt;
      return fmt::format("attempt to shift a `{}` by `{}`, which would overflow", to_string(left.type),
                         show(operands[1]));
    default: return std::nullopt;
  }
}

FaultMessage check_failure(CheckKind check, std::span<const TypedBits> operands) {
  switch (check) {
    case CheckKind::Index:
      if (operands[0].bits < operands[1].bits) return std::nullopt;
      return fmt::format("index out of bounds: the length is {} but the index is {}", operands[1].bits,
                         operands[0].bits);
    case CheckKind::Range: return range_failure(operands[0].bits, operands[1].bits, operands[2].bits);
    case CheckKind::Division:
    case CheckKind::Remainder: return division_failure(check == CheckKind::Remainder, operands[0], operands[1]);
    case CheckKind::Add: return overflow_failure(Op::Add, operands);
    case CheckKind::Sub: return overflow_failure(Op::Sub, operands);
    case CheckKind::Mul: return overflow_failure(Op::Mul, operands);
    case CheckKind::Neg: return overflow_failure(Op::Neg, operands);
    case CheckKind::Shift: return overflow_failure(Op::Shl, operands);
    case CheckKind::Tag: break;
  }
  return std::nullopt;
}

std::string show(TypedBits value, Style style) {
  if (value.type->is_float() && style.precision >= 0) {
    const double number = float_from_bits(value.bits, value.type);
    if (std::isfinite(number)) return fmt::format("{:.{}f}", number, style.precision);
  }
  std::string text = scalar_to_string(value.bits, value.type);
  if (!style.is_debug && text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

}  // namespace polyc::instantiate
