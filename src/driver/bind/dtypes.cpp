#include "driver/bind/dtypes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace polyc::bind {
namespace {

using jit::DataType;

bool is_byte(const npy::Dtype& dtype) { return dtype.kind == 'u' && dtype.size == 1; }

/// An enum's `payload` may also be that many of `uint8`.
bool is_payload(const npy::Field& given, const npy::Field& wanted) {
  const bool is_opaque = wanted.shape.empty() && wanted.dtype.kind == 'V' && !wanted.dtype.is_structured;
  return wanted.name == "payload" && is_opaque && is_byte(given.dtype) && given.shape == npy::Shape{wanted.dtype.size};
}

Likeness at_best(Likeness likeness, bool has_same_layout) {
  return has_same_layout ? likeness : std::min(likeness, Likeness::OtherLayout);
}

Likeness compare_fields(const npy::Dtype& given, const npy::Dtype& wanted) {
  // An enum that is all tag may come as plain integers.
  if (!given.is_structured) {
    const bool is_all_tag =
        wanted.fields.size() == 1 && wanted.fields[0].name == "tag" && wanted.fields[0].shape.empty();
    return is_all_tag ? compare(given, wanted.fields[0].dtype) : Likeness::None;
  }
  const auto has_size = [](const npy::Field& field) { return field.dtype.size != 0 && count_of(field.shape) != 0; };
  if (std::cmp_not_equal(std::ranges::count_if(given.fields, has_size), wanted.fields.size())) return Likeness::None;

  Likeness all = Likeness::Same;
  for (const npy::Field& field : wanted.fields) {
    const npy::Field* const found = find_field(given, field);
    if (found == nullptr) return Likeness::None;
    if (!is_payload(*found, field)) {
      all = std::min(all, found->shape == field.shape ? compare(found->dtype, field.dtype) : Likeness::None);
    }
    all = at_best(all, found->offset == field.offset);
  }
  return all;
}

/// What is before `axes`, if `shape` ends with them.
std::optional<Shape> before(Shape shape, Shape axes) {
  if (shape.size() < axes.size() || !std::ranges::equal(shape.last(axes.size()), axes)) return std::nullopt;
  return shape.first(shape.size() - axes.size());
}

/// In a buffer, an element of no size takes one byte.
std::uint64_t byte_axis_of(const Form& form) { return std::max<std::uint64_t>(form.dtype.size, 1); }

void add_choice(std::vector<std::string>& choices, std::string choice) {
  if (std::ranges::count(choices, choice) == 0) choices.push_back(std::move(choice));
}

}  // namespace

Form form_of(const DataType& type) {
  Form form = {.dtype = {.size = type.size, .is_structured = !type.is_scalar()}};
  npy::Dtype& dtype = form.dtype;
  const auto add_field = [&](const std::string& name, std::uint64_t offset, Form held) {
    dtype.fields.push_back({name, offset, std::move(held.dtype), std::move(held.axes)});
  };
  switch (type.kind) {
    case DataType::Kind::Bool: dtype.kind = 'b'; break;
    case DataType::Kind::Signed: dtype.kind = 'i'; break;
    case DataType::Kind::Unsigned: dtype.kind = 'u'; break;
    case DataType::Kind::Float: dtype.kind = 'f'; break;
    case DataType::Kind::BrainFloat: dtype.name = "bfloat16"; break;  // NumPy saves one as two opaque bytes.
    case DataType::Kind::Array:
      form = form_of(type.element());
      form.axes.insert(form.axes.begin(), type.length);
      break;
    case DataType::Kind::Struct:
      for (const jit::DataField& field : type.fields) add_field(field.name, field.offset, form_of(field.type));
      break;
    case DataType::Kind::Enum:
      add_field("tag", 0, form_of(type.tag()));
      if (type.payload_offset == type.size) break;
      add_field("payload", type.payload_offset, {.dtype = {.size = type.size - type.payload_offset}});
      break;
  }
  return form;
}

Likeness compare(const npy::Dtype& given, const npy::Dtype& wanted) {
  if (wanted.is_structured) return at_best(compare_fields(given, wanted), given.size == wanted.size);
  const bool is_same = !given.is_structured && given.kind == wanted.kind && given.size == wanted.size;
  return is_same ? Likeness::Same : Likeness::None;
}

const npy::Field* find_field(const npy::Dtype& given, const npy::Field& wanted) {
  const auto found = std::ranges::find_if(given.fields, [&](const npy::Field& field) {
    // NumPy calls a tuple's fields `f0` and so on.
    return field.name == wanted.name ||
           (!wanted.name.empty() && wanted.name[0] >= '0' && wanted.name[0] <= '9' && field.name == "f" + wanted.name);
  });
  return found == given.fields.end() ? nullptr : &*found;
}

const Form& ElementType::form_in(const Array& array) const {
  if (type_->size != 0 || array.is_copied) return form_;
  static const Form one_unused_byte = {.dtype = {.size = 1, .is_structured = true}};
  return one_unused_byte;
}

bool ElementType::takes_dtype(const Array& array) const {
  if (array.dtype_key == 0 || array.dtype_key != last_key_) {
    takes_last_ =
        compare(*array.dtype, form_in(array).dtype) >= (array.is_copied ? Likeness::OtherLayout : Likeness::Same);
    last_key_ = array.dtype_key;
  }
  return takes_last_;
}

bool ElementType::takes_bytes(const Array& array) const {
  return is_byte(*array.dtype) && form_in(array).dtype.is_structured;
}

std::optional<Reading> ElementType::read(const Array& array) const {
  const bool is_typed = takes_dtype(array);
  if (!is_typed && !takes_bytes(array)) return std::nullopt;
  const Form& form = form_in(array);
  const std::optional<Shape> typed = is_typed ? before(array.shape, form.axes) : std::nullopt;
  // Tags of one byte with a last axis of 1 read both ways. A file could have had any dtype, so it means its own.
  const bool is_settled = typed && array.is_copied;
  if (!is_settled && takes_bytes(array) && !array.shape.empty() && array.shape.back() == byte_axis_of(form)) {
    if (const auto shape = before(array.shape.first(array.shape.size() - 1), form.axes)) return Reading{*shape, true};
  }
  return typed ? std::optional(Reading{*typed}) : std::nullopt;
}

Refusal ElementType::refuse(const Array& array, std::span<const ElementType* const> types) {
  std::vector<std::string> endings;
  std::vector<std::string> names;
  std::vector<std::string> dtypes;
  bool has_other_layout = false;
  for (const ElementType* each : types) {
    const Form& form = each->form_in(array);
    npy::Shape axes = form.axes;
    if (!each->takes_dtype(array)) axes.push_back(byte_axis_of(form));
    if (each->takes_dtype(array) || each->takes_bytes(array)) add_choice(endings, npy::to_string(axes));

    add_choice(names, "`" + each->type_->name + "`");
    add_choice(dtypes, to_string(form.dtype));
    if (form.dtype.is_structured) add_choice(dtypes, fmt::format("uint8 with a last axis of {}", byte_axis_of(form)));
    has_other_layout |= compare(*array.dtype, form.dtype) == Likeness::OtherLayout;
  }
  if (!endings.empty()) {
    return {fmt::format("has the shape {}, which must end with {}, the shape of one element",
                        npy::to_string(array.shape), fmt::join(endings, " or "))};
  }
  const std::string wanted = has_other_layout ? "the same fields, as `.astype()` to its `dtype` lays them out"
                                              : fmt::to_string(fmt::join(dtypes, " or "));
  return {
      fmt::format("has the dtype {}, but must hold {} ({})", to_string(*array.dtype), fmt::join(names, " or "), wanted),
      true};
}

}  // namespace polyc::bind
