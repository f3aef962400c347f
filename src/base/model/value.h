#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/model/type.h"

namespace polyc {

/// The value of a constant, read by its type. A reference holds what it points to: Poly can't compare addresses.
struct Value {
  /// A scalar's bits, zero-extended, or an enum's case as a `CaseDef::number`.
  std::uint64_t bits = 0;
  /// All the fields, or the elements of an array or slice, or the one pointee.
  std::vector<Value> parts;

  bool operator==(const Value&) const = default;
};

/// Cuts `bits` to the width of the scalar `type`.
std::uint64_t truncate(std::uint64_t bits, Type type);
/// Extends the bits of an integer to 64 by the sign of its `type`.
std::int64_t extend(std::uint64_t bits, Type type);
std::uint64_t min_bits(Type integer);
std::uint64_t max_bits(Type integer);

/// Exact, for all four float types.
double float_from_bits(std::uint64_t bits, Type type);
/// Rounds to nearest, ties to even.
std::uint64_t float_to_bits(double value, Type type);
/// Rounds a decimal literal once. Nothing if it is too large for `type`.
std::optional<std::uint64_t> parse_float(std::string_view digits, Type type);

}  // namespace polyc
