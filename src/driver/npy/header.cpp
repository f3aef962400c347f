#include "driver/npy/header.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <utility>

#include "base/support/saturating.h"
#include "driver/npy/python_value.h"

namespace polyc::npy {
namespace {

using PythonKind = PythonValue::Kind;

constexpr std::size_t kMaxHeaderBytes = std::size_t{1} << 20U;
/// NumPy's own limit.
constexpr std::size_t kMaxAxes = 64;

void expect(const PythonValue& value, PythonKind kind, std::string_view what) {
  if (value.kind != kind) refuse_header(fmt::format("{} is of the wrong type", what));
}

Shape shape_from(const PythonValue& value) {
  expect(value, PythonKind::Tuple, "a shape");
  Shape shape;
  for (const PythonValue& extent : value.items) {
    expect(extent, PythonKind::Integer, "a length");
    shape.push_back(extent.number);
  }
  if (shape.size() > kMaxAxes) refuse_header("a shape has too many axes");
  return shape;
}

/// Such as `<f4`.
Dtype plain_dtype(std::string_view text, std::vector<BigEndian>& big_endian) {
  const bool is_big_endian = text.starts_with('>');
  if (text.find_first_of("<>|=") == 0) text.remove_prefix(1);
  if (text.starts_with('O')) throw FormatError("holds pickled Python objects, not numbers");
  if (text.find_first_of("biufcmMSUV") != 0) refuse_header("its dtype is unknown");

  Dtype dtype = {.kind = text.front()};
  const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), dtype.size);
  const bool has_unit = dtype.kind == 'm' || dtype.kind == 'M';
  if (error != std::errc() || (end != text.data() + text.size() && !has_unit)) refuse_header("its dtype is unknown");
  if (dtype.kind == 'U') dtype.size = saturating_product(dtype.size, 4);
  // The other kinds stay as they are, since no kernel takes them.
  if (is_big_endian && text.find_first_of("iuf") == 0 && dtype.size > 1) big_endian.push_back({.size = dtype.size});
  return dtype;
}

Dtype dtype_from(const PythonValue& descr, std::vector<BigEndian>& big_endian);

/// `(name, dtype)` or `(name, dtype, shape)`, where a name may be `(title, name)` and a dtype `(dtype, shape)`.
Field field_from(const PythonValue& entry, std::vector<BigEndian>& big_endian) {
  expect(entry, PythonKind::Tuple, "a field");
  const std::vector<PythonValue>& parts = entry.items;
  if (parts.size() != 2 && parts.size() != 3) refuse_header("a field is not a name and a dtype");
  const auto is_pair = [](const PythonValue& value) {
    return value.kind == PythonKind::Tuple && value.items.size() == 2;
  };

  const PythonValue& name = is_pair(parts[0]) ? parts[0].items[1] : parts[0];
  expect(name, PythonKind::String, "a name");
  Field field = {.name = name.text};
  if (parts.size() == 3) field.shape = shape_from(parts[2]);
  const PythonValue* descr = &parts[1];
  for (; is_pair(*descr); descr = descr->items.data()) {
    for (const std::uint64_t extent : shape_from(descr->items[1])) field.shape.push_back(extent);
  }
  field.dtype = dtype_from(*descr, big_endian);
  return field;
}

Dtype dtype_from(const PythonValue& descr, std::vector<BigEndian>& big_endian) {
  if (descr.kind == PythonKind::String) return plain_dtype(descr.text, big_endian);
  expect(descr, PythonKind::List, "a dtype");
  Dtype dtype = {.is_structured = true};
  for (const PythonValue& entry : descr.items) {
    std::vector<BigEndian> parts;
    Field field = field_from(entry, parts);
    field.offset = dtype.size;
    const std::uint64_t count = count_of(field.shape);
    dtype.size = saturating_sum(dtype.size, saturating_product(count, field.dtype.size));
    if (count != 0 && !parts.empty()) big_endian.push_back({field.offset, count, field.dtype.size, std::move(parts)});
    const bool is_padding = field.name.empty() && field.dtype.kind == 'V' && !field.dtype.is_structured;
    if (!is_padding) dtype.fields.push_back(std::move(field));
  }
  return dtype;
}

const PythonValue& entry_of(const PythonValue& dictionary, std::string_view key) {
  for (std::size_t i = 0; i < dictionary.items.size(); i += 2) {
    if (dictionary.items[i].text == key) return dictionary.items[i + 1];
  }
  refuse_header(fmt::format("it has no '{}'", key));
}

}  // namespace

Header read_header(std::string_view file) {
  if (file.starts_with("PK")) throw FormatError("is a .npz archive; save one of its arrays with numpy.save");
  if (file.empty()) throw FormatError("is empty");
  if (!kMagic.starts_with(file.substr(0, kMagic.size()))) throw FormatError("is not a .npy file");

  Header header = {.size = kMagic.size()};
  const auto take = [&](std::size_t size) {
    if (file.size() < header.size + size) throw FormatError("is cut short in its header");
    return file.substr(std::exchange(header.size, header.size + size), size);
  };
  const std::string_view version = take(2);
  const unsigned major = static_cast<unsigned char>(version[0]);
  const unsigned minor = static_cast<unsigned char>(version[1]);
  if (major < 1 || major > 3 || minor != 0) {
    throw FormatError(
        fmt::format("has version {}.{} of the format, and only 1.0, 2.0 and 3.0 are known", major, minor));
  }
  const std::string_view size_bytes = take(major == 1 ? 2 : 4);
  std::uint32_t text_size = 0;
  std::memcpy(&text_size, size_bytes.data(), size_bytes.size());
  if (text_size > kMaxHeaderBytes) refuse_header("it is longer than 1 MiB");

  const PythonValue entries = parse_python(take(text_size), major == 3 ? Encoding::Utf8 : Encoding::Latin1);
  expect(entries, PythonKind::Dict, "it");
  header.dtype = dtype_from(entry_of(entries, "descr"), header.big_endian);
  const PythonValue& order = entry_of(entries, "fortran_order");
  expect(order, PythonKind::Bool, "its order");
  header.is_fortran_order = order.number != 0;
  header.shape = shape_from(entry_of(entries, "shape"));
  if (entries.items.size() != 6) refuse_header("it has unknown keys");
  if (header.dtype.size >= kSaturated || count_of(header.shape) >= kSaturated) refuse_header("its size overflows");
  return header;
}

}  // namespace polyc::npy
