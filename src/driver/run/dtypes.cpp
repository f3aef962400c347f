#include "driver/run/dtypes.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/support/saturating.h"
#include "poly/host/error.h"

namespace polyc::run {
namespace {

using jit::DataType;

/// NumPy has no dtype for an array: its axes follow those of what holds it.
const DataType& innermost(const DataType& type, npy::Shape& axes) {
  const DataType* inner = &type;
  for (; inner->kind == DataType::Kind::Array; inner = &inner->element()) axes.push_back(inner->length);
  return *inner;
}

/// Of the innermost type, whose arrays' axes are added to `axes`.
npy::Dtype dtype_of(const DataType& outer, npy::Shape& axes) {
  const DataType& type = innermost(outer, axes);
  npy::Dtype dtype = {.size = type.size, .is_structured = !type.is_scalar()};
  const auto add_field = [&](const std::string& name, std::uint64_t offset, const DataType& held) {
    npy::Field& field = dtype.fields.emplace_back(npy::Field{name, offset});
    field.dtype = dtype_of(held, field.shape);
  };
  switch (type.kind) {
    case DataType::Kind::Bool: dtype.kind = 'b'; break;
    case DataType::Kind::Signed: dtype.kind = 'i'; break;
    case DataType::Kind::Unsigned: dtype.kind = 'u'; break;
    case DataType::Kind::Float: dtype.kind = 'f'; break;
    case DataType::Kind::Struct:
      for (const jit::DataField& field : type.fields) add_field(field.name, field.offset, field.type);
      break;
    case DataType::Kind::Enum:
      add_field("tag", 0, type.tag());
      if (type.payload_offset == type.size) break;
      dtype.fields.push_back({"payload", type.payload_offset, {.size = type.size - type.payload_offset}});
      break;
    default: break;  // NumPy saves a bfloat16 as two opaque bytes.
  }
  return dtype;
}

/// How to copy one element of a file's dtype into one of Poly's layout.
class Repacking {
 public:
  /// Nothing if they hold different things.
  static std::optional<Repacking> between(const npy::Dtype& from, const npy::Dtype& to) {
    Repacking result;
    return result.add(from, to, 0, 0) ? std::optional(std::move(result)) : std::nullopt;
  }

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

  static bool is_opaque(const npy::Dtype& dtype) { return dtype.kind == 'V' && !dtype.is_structured; }

  bool add(const npy::Dtype& from, const npy::Dtype& to, std::uint64_t from_offset, std::uint64_t to_offset) {
    if (!to.is_structured) {
      move({from_offset, to_offset, to.size});
      return !from.is_structured && from.kind == to.kind && from.size == to.size;
    }
    // An enum that is all tag may come as plain integers.
    if (!from.is_structured) {
      return to.fields.size() == 1 && to.fields[0].name == "tag" && to.fields[0].shape.empty() &&
             add(from, to.fields[0].dtype, from_offset, to_offset);
    }
    const auto has_size = [](const npy::Field& field) { return field.dtype.size * npy::count_of(field.shape) != 0; };
    if (std::cmp_not_equal(std::ranges::count_if(from.fields, has_size), to.fields.size())) return false;
    return std::ranges::all_of(to.fields, [&](const npy::Field& wanted) {
      // NumPy calls a tuple's fields `f0` and so on.
      const bool is_numbered = wanted.name.find_first_of("0123456789") == 0;
      const auto found = std::ranges::find_if(from.fields, [&](const npy::Field& field) {
        return field.name == wanted.name || (is_numbered && field.name == "f" + wanted.name);
      });
      return found != from.fields.end() && add(*found, wanted, from_offset + found->offset, to_offset + wanted.offset);
    });
  }

  bool add(const npy::Field& from, const npy::Field& to, std::uint64_t from_offset, std::uint64_t to_offset) {
    const bool is_bytes = from.dtype.kind == 'u' && from.dtype.size == 1 && from.shape == npy::Shape{to.dtype.size};
    if (to.name == "payload" && to.shape.empty() && is_opaque(to.dtype) && is_bytes) {
      move({from_offset, to_offset, to.dtype.size});
      return true;
    }
    if (from.shape != to.shape) return false;
    for (std::uint64_t i = 0; i < npy::count_of(to.shape); ++i) {
      if (!add(from.dtype, to.dtype, from_offset + i * from.dtype.size, to_offset + i * to.dtype.size)) return false;
    }
    return true;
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

std::optional<std::string> mismatch(const npy::Array& array, const DataType& type) {
  npy::Shape axes;
  const npy::Dtype wanted = dtype_of(type, axes);
  if (!Repacking::between(array.dtype, wanted)) {
    return fmt::format("has the dtype {}, but `{}` needs {}", to_string(array.dtype), type.name, to_string(wanted));
  }
  if (array.shape.size() < axes.size() || !std::equal(axes.rbegin(), axes.rend(), array.shape.rbegin())) {
    return fmt::format("has the shape {}, but `{}` needs one that ends in {}", npy::to_string(array.shape), type.name,
                       npy::to_string(axes));
  }
  return std::nullopt;
}

Elements from_array(npy::Array array, const DataType& type) {
  npy::Shape axes;
  const npy::Dtype wanted = dtype_of(type, axes);
  array.shape.resize(array.shape.size() - axes.size());
  return {std::move(array.shape),
          Repacking::between(array.dtype, wanted)->apply(std::move(array.bytes), array.dtype.size, wanted.size)};
}

npy::Array to_array(Elements elements, const DataType& type) {
  npy::Array array = {.shape = std::move(elements.shape)};
  array.dtype = dtype_of(type, array.shape);
  // A kernel may leave anything in the padding.
  const std::uint64_t size = array.dtype.size;
  array.bytes = Repacking::between(array.dtype, array.dtype)->apply(std::move(elements.bytes), size, size);
  return array;
}

Type scalar_type(const DataType& scalar) {
  static const Types types;
  return types.scalar_named(scalar.name);
}

}  // namespace polyc::run
