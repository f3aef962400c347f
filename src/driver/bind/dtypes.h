// Which arrays hold which of Poly's types. Nothing is converted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "driver/bind/array.h"
#include "driver/jit/description.h"

namespace polyc::bind {

/// A Poly type as NumPy has it. NumPy has no dtype for an array, whose axes follow those of what holds it.
struct Form {
  npy::Dtype dtype;
  npy::Shape axes;
};

Form form_of(const jit::DataType& type);

enum class Likeness : std::uint8_t { None, OtherLayout, Same };

/// Whether `given` holds what `wanted` does. A structure's fields are found by their names.
Likeness compare(const npy::Dtype& given, const npy::Dtype& wanted);
/// The one that stands for `wanted`, or null.
const npy::Field* find_field(const npy::Dtype& given, const npy::Field& wanted);

/// How an array holds elements of a type.
struct Reading {
  Shape shape;  ///< The array's, without the axes that make one element.
  /// A struct or enum may come as `uint8` with a last axis of its size, since DLPack has no structures.
  bool is_bytes = false;
};

/// A parameter's type, ready to be matched with arrays by one thread at a time.
class ElementType {
 public:
  /// `type` must outlast it.
  explicit ElementType(const jit::DataType& type) : type_(&type), form_(form_of(type)) {}

  /// Nothing if `array` doesn't hold this type. One that is copied may lay the fields out in any way.
  std::optional<Reading> read(const Array& array) const;
  /// Why `array` holds none of `types`.
  static Refusal refuse(const Array& array, std::span<const ElementType* const> types);

 private:
  const Form& form_in(const Array& array) const;
  bool takes_dtype(const Array& array) const;
  bool takes_bytes(const Array& array) const;

  const jit::DataType* type_;
  Form form_;
  /// The last dtype that it was asked about, and the answer.
  mutable std::uint64_t last_key_ = 0;
  mutable bool takes_last_ = false;
};

}  // namespace polyc::bind
