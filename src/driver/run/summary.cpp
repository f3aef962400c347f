#include "driver/run/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <span>

#include "base/model/value.h"
#include "base/model/value_text.h"
#include "poly/host/float_text.h"

namespace polyc::run {
namespace {

using jit::DataType;

/// A longer list shows only its ends.
constexpr std::uint64_t kLongestShown = 12;
constexpr std::uint64_t kShownAtEachEnd = 3;

std::uint64_t bits_at(const char* bytes, const DataType& scalar) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, scalar.size);
  return bits;
}

std::string scalar_text(std::uint64_t bits, Type type) {
  if (!type->is_float()) return scalar_to_string(bits, type);
  namespace host = poly::detail;
  const host::FloatFormat format = type->is(TypeKind::F64)   ? host::kF64
                                   : type->is(TypeKind::F32) ? host::kF32
                                   : type->is(TypeKind::F16) ? host::kF16
                                                             : host::kBf16;
  std::string text;
  host::append_float(text, bits, format, /*debug=*/true, /*precision=*/-1);
  return text;
}

std::string value_text(const char* bytes, const DataType& type);

std::string list_text(const char* bytes, const DataType& type, std::span<const std::uint64_t> shape) {
  if (shape.empty()) return value_text(bytes, type);
  const std::uint64_t stride = npy::count_of(shape.subspan(1)) * type.size;
  std::vector<std::string> items;
  for (std::uint64_t i = 0; i < shape[0]; ++i) {
    if (i == kShownAtEachEnd && shape[0] > kLongestShown) {
      items.emplace_back("...");
      i = shape[0] - kShownAtEachEnd;
    }
    items.push_back(list_text(bytes + i * stride, type, shape.subspan(1)));
  }
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string fields_text(const char* bytes, const std::string& name, const std::vector<jit::DataField>& fields) {
  if (fields.empty()) return name.empty() ? "()" : name;
  const bool is_tuple = fields[0].name.find_first_of("0123456789") == 0;
  std::vector<std::string> items;
  for (const jit::DataField& field : fields) {
    items.push_back((is_tuple ? "" : field.name + ": ") + value_text(bytes + field.offset, field.type));
  }
  if (is_tuple) return fmt::format("{}({})", name, fmt::join(items, ", "));
  return fmt::format("{} {{ {} }}", name, fmt::join(items, ", "));
}

std::string value_text(const char* bytes, const DataType& type) {
  if (type.is_scalar()) return scalar_text(bits_at(bytes, type), scalar_type(type));
  if (type.kind == DataType::Kind::Array) return list_text(bytes, type.element(), {&type.length, 1});
  if (type.kind == DataType::Kind::Struct) {
    return fields_text(bytes, type.name.substr(0, type.name.find_first_of("<(")), type.fields);
  }
  const std::uint64_t tag = bits_at(bytes, type.tag());
  const auto held = std::ranges::find(type.cases, tag, &jit::DataCase::tag);
  return held == type.cases.end() ? fmt::format("<invalid tag {}>", tag) : fields_text(bytes, held->name, held->fields);
}

std::string statistics(const std::string& bytes, const DataType& number) {
  const Type type = scalar_type(number);
  // A long double holds every 64-bit integer.
  using Extreme = std::pair<long double, std::uint64_t>;
  std::optional<std::pair<Extreme, Extreme>> range;
  long double sum = 0;
  std::uint64_t count = 0;
  for (std::size_t at = 0; at < bytes.size(); at += number.size) {
    const std::uint64_t bits = bits_at(&bytes[at], number);
    auto value = static_cast<long double>(bits);
    if (type->is_float()) value = float_from_bits(bits, type);
    if (type->is_signed()) value = static_cast<long double>(extend(bits, type));
    if (std::isnan(value)) continue;
    const Extreme each = {value, bits};
    range = range ? std::pair(std::min(range->first, each), std::max(range->second, each)) : std::pair(each, each);
    sum += value;
    ++count;
  }
  std::vector<std::string> parts;
  if (range) {
    parts.push_back(fmt::format("min {}, max {}, mean {:g}", scalar_text(range->first.second, type),
                                scalar_text(range->second.second, type), static_cast<double>(sum / count)));
  }
  if (const std::uint64_t nans = bytes.size() / number.size - count) parts.push_back(fmt::format("{} NaN", nans));
  return fmt::format("  {}\n", fmt::join(parts, ", "));
}

}  // namespace

std::string summarize(const jit::Parameter& param, const Elements& elements) {
  const DataType& type = param.type;
  const std::uint64_t count = npy::count_of(elements.shape);
  const bool is_short = count != 0 && count <= kLongestShown * 2;
  std::string text = fmt::format("{}: {} {} = {}\n", param.name, type.name, npy::to_string(elements.shape),
                                 list_text(elements.bytes.data(), type, is_short ? elements.shape : npy::Shape{count}));
  if (type.is_scalar() && type.kind != DataType::Kind::Bool && count > 1) text += statistics(elements.bytes, type);
  return text;
}

}  // namespace polyc::run
