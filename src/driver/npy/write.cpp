#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "driver/npy/array.h"
#include "driver/npy/header.h"

namespace polyc::npy {
namespace {

std::string python_string(std::string_view text) {
  std::string result = "'";
  for (const char c : text) {
    const bool is_plain = static_cast<unsigned char>(c) >= ' ' && c != '\'' && c != '\\';
    result += is_plain ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned>(c));
  }
  return result + "'";
}

std::string descr_of(const Dtype& dtype) {
  if (!dtype.is_structured) {
    return fmt::format("'{}{}{}'", dtype.size == 1 || dtype.kind == 'V' ? '|' : '<', dtype.kind,
                       dtype.kind == 'U' ? dtype.size / 4 : dtype.size);
  }
  std::vector<std::string> entries;
  std::uint64_t end = 0;
  const auto pad_to = [&](std::uint64_t offset) {
    if (offset != end) entries.push_back(fmt::format("('', '|V{}')", offset - end));
  };
  for (const Field& field : dtype.fields) {
    pad_to(field.offset);
    const std::string shape = field.shape.empty() ? "" : ", " + to_string(field.shape);
    entries.push_back(fmt::format("({}, {}{})", python_string(field.name), descr_of(field.dtype), shape));
    end = field.offset + count_of(field.shape) * field.dtype.size;
  }
  pad_to(dtype.size);
  return fmt::format("[{}]", fmt::join(entries, ", "));
}

}  // namespace

std::string write(const Array& array) {
  constexpr std::size_t kAlignment = 64;
  std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}", descr_of(array.dtype),
                                 to_string(array.shape));
  // The oldest version that can hold it, as NumPy chooses.
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
  const int version = !is_ascii ? 3 : text.size() + kAlignment > UINT16_MAX ? 2 : 1;
  const std::size_t size_bytes = version == 1 ? 2 : 4;

  std::string file(kMagic);
  file += {static_cast<char>(version), '\0'};
  text.append(kAlignment - 1 - (file.size() + size_bytes + text.size()) % kAlignment, ' ') += '\n';
  for (std::size_t i = 0; i < size_bytes; ++i) file += static_cast<char>(text.size() >> 8 * i);
  file += text;
  file += array.bytes;
  return file;
}

}  // namespace polyc::npy
