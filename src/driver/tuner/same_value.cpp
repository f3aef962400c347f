#include "driver/tuner/same_value.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

namespace polyc::jit {
namespace {

std::uint64_t scalar_bits(const DataType& type, const std::byte* value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, value, type.size);
  return bits;
}

bool holds_nan(const DataType& type, const std::byte* value) {
  std::uint64_t infinity = type.kind == DataType::Kind::BrainFloat ? 0x7F80 : 0x7C00;
  if (type.size == sizeof(float)) infinity = 0x7F80'0000;
  if (type.size == sizeof(double)) infinity = 0x7FF0'0000'0000'0000;
  const std::uint64_t sign = std::uint64_t{1} << ((8 * type.size) - 1);
  return (scalar_bits(type, value) & ~sign) > infinity;
}

bool have_same_fields(const std::vector<DataField>& fields, const std::byte* left, const std::byte* right) {
  return std::ranges::all_of(fields, [&](const DataField& field) {
    return is_same_value(field.type, left + field.offset, right + field.offset);
  });
}

}  // namespace

bool is_same_value(const DataType& type, const std::byte* left, const std::byte* right) {
  if (std::memcmp(left, right, type.size) == 0) return true;
  switch (type.kind) {
    case DataType::Kind::Signed:
    case DataType::Kind::Unsigned: return false;
    case DataType::Kind::Bool: return *left != std::byte{} && *right != std::byte{};
    case DataType::Kind::Float:
    case DataType::Kind::BrainFloat: return holds_nan(type, left) && holds_nan(type, right);
    case DataType::Kind::Struct: return have_same_fields(type.fields, left, right);
    case DataType::Kind::Array:
      for (std::uint64_t offset = 0; offset < type.size; offset += type.element().size) {
        if (!is_same_value(type.element(), left + offset, right + offset)) return false;
      }
      return true;
    case DataType::Kind::Enum: break;
  }
  const std::uint64_t tag = scalar_bits(type.tag(), left);
  if (tag != scalar_bits(type.tag(), right)) return false;
  const auto found = std::ranges::find(type.cases, tag, &DataCase::tag);
  return found == type.cases.end() || have_same_fields(found->fields, left, right);
}

}  // namespace polyc::jit
