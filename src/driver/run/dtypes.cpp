#include "driver/run/dtypes.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "base/support/saturating.h"
#include "poly/host/error.h"

namespace polyc::run {
namespace {

using jit::DataType;

/// How to copy one element of a file's dtype into one of Poly's layout.
class Repacking {
 public:
  /// They must hold the same, as `bind::compare` finds.
  Repacking(const npy::Dtype& from, const npy::Dtype& to) { add(from, to, 0, 0); }

  /// Padding becomes zeros.
  std::string apply(std::string bytes, std::uint64_t from_size, std::uint64_t to_size) const {
    if (bytes.empty() || (moves_.size() == 1 && moves_[0].size == from_size && from_size == to_size)) return bytes;
    const std::uint64_t count = bytes.size() / from_size;
    std::string result(count * to_size, '\0');
    for (std::uint64_t i = 0; i < count; ++i) {
      for (const Move& move : moves_) {
        std::memcpy(&result[i * to_size + move.to], &bytes[i * from_size + move.from], move.size);
      }
    }
    return result;
  }

 private:
  struct Move {
    std::uint64_t from;
    std::uint64_t to;
    std::uint64_t size;
  };

  void add(const npy::Dtype& from, const npy::Dtype& to, std::uint64_t from_offset, std::uint64_t to_offset) {
    // A plain dtype for a structure is the tag at its start.
    if (!from.is_structured) return move({from_offset, to_offset, from.size});
    for (const npy::Field& wanted : to.fields) {
      const npy::Field& found = *bind::find_field(from, wanted);
      // A payload that comes as so many of `uint8` is copied as that.
      const npy::Dtype& held = wanted.dtype.is_structured ? wanted.dtype : found.dtype;
      for (std::uint64_t i = 0; i < npy::count_of(found.shape); ++i) {
        add(found.dtype, held, from_offset + found.offset + i * found.dtype.size,
            to_offset + wanted.offset + i * held.size);
      }
    }
  }

  void move(Move next) {
    Move* const last = moves_.empty() ? nullptr : &moves_.back();
    if (last != nullptr && last->from + last->size == next.from && last->to + last->size == next.to) {
      last->size += next.size;
    } else {
      moves_.push_back(next);
    }
  }

  std::vector<Move> moves_;
};

}  // namespace

Elements zeros(const DataType& type, npy::Shape shape) {
  const std::uint64_t size = saturating_product(npy::count_of(shape), type.size);
  // The system might promise more, and then end the process for touching it.
  const auto memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (size > memory || npy::count_of(shape) == kSaturated) {
    throw poly::Error(
        fmt::format("there is not enough memory for `{}` in the shape {}", type.name, npy::to_string(shape)));
  }
  return {std::move(shape), std::string(size, '\0')};
}

Elements repeated(const Elements& item, const DataType& type, npy::Shape axes) {
  axes.insert(axes.end(), item.shape.begin(), item.shape.end());
  Elements all = zeros(type, std::move(axes));
  for (std::size_t at = 0; at < all.bytes.size(); at += item.bytes.size()) {
    item.bytes.copy(&all.bytes[at], item.bytes.size());
  }
  return all;
}

Elements from_array(npy::Array& array, const bind::Reading& reading, const DataType& type) {
  Elements elements = {{reading.shape.begin(), reading.shape.end()}, std::move(array.bytes)};
  if (reading.is_bytes) return elements;
  const npy::Dtype wanted = bind::form_of(type).dtype;
  elements.bytes = Repacking(array.dtype, wanted).apply(std::move(elements.bytes), array.dtype.size, wanted.size);
  return elements;
}

npy::Array to_array(Elements elements, const DataType& type) {
  const auto [dtype, axes] = bind::form_of(type);
  elements.shape.insert(elements.shape.end(), axes.begin(), axes.end());
  // A kernel may leave anything in the padding.
  return {dtype, std::move(elements.shape),
          Repacking(dtype, dtype).apply(std::move(elements.bytes), dtype.size, dtype.size)};
}

Type scalar_type(const DataType& scalar) {
  static const Types types;
  return types.scalar_named(scalar.name);
}

}  // namespace polyc::run
