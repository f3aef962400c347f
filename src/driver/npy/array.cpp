#include "driver/npy/array.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "base/support/saturating.h"

namespace polyc::npy {

static_assert(std::endian::native == std::endian::little, "arrays go to kernels as they are");

std::uint64_t count_of(std::span<const std::uint64_t> shape) {
  std::uint64_t count = 1;
  for (const std::uint64_t extent : shape) count = saturating_product(count, extent);
  return count;
}

std::string to_string(std::span<const std::uint64_t> shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string to_string(const Dtype& dtype) {
  if (!dtype.name.empty()) return dtype.name;
  if (dtype.is_structured) {
    std::vector<std::string> fields;
    for (const Field& field : dtype.fields) {
      const std::string shape = field.shape.empty() ? "" : ", " + to_string(field.shape);
      fields.push_back(fmt::format("('{}', {}{})", field.name, to_string(field.dtype), shape));
    }
    return fmt::format("[{}]", fmt::join(fields, ", "));
  }
  switch (dtype.kind) {
    case 'b': return "bool";
    case 'i': return fmt::format("int{}", 8 * dtype.size);
    case 'u': return fmt::format("uint{}", 8 * dtype.size);
    case 'f': return fmt::format("float{}", 8 * dtype.size);
    case 'c': return fmt::format("complex{}", 8 * dtype.size);
    case 'M': return "datetime64";
    case 'm': return "timedelta64";
    case 'U': return fmt::format("U{}", dtype.size / 4);
    default: return fmt::format("{}{}", dtype.kind, dtype.size);
  }
}

}  // namespace polyc::npy
