#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/support/saturating.h"
#include "driver/npy/array.h"
#include "driver/npy/header.h"

namespace polyc::npy {
namespace {

void swap_bytes(char* start, const BigEndian& numbers) {
  for (std::uint64_t i = 0; i < numbers.count; ++i) {
    char* const run = start + numbers.offset + i * numbers.size;
    if (numbers.parts.empty()) std::reverse(run, run + numbers.size);
    for (const BigEndian& part : numbers.parts) swap_bytes(run, part);
  }
}

/// In Fortran's order, the first axis runs fastest.
std::string in_c_order(const std::string& bytes, Shape shape, std::uint64_t size) {
  std::erase(shape, 1);
  Shape strides;
  std::uint64_t stride = size;
  for (const std::uint64_t extent : shape) strides.push_back(std::exchange(stride, stride * extent));

  std::string result(bytes.size(), '\0');
  Shape index(shape.size());
  std::uint64_t from = 0;
  for (std::uint64_t to = 0; to < result.size(); to += size) {
    std::memcpy(&result[to], &bytes[from], size);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < shape[axis]) break;
      from -= std::exchange(index[axis], 0) * strides[axis];
    }
  }
  return result;
}

}  // namespace

Array read(std::string file) {
  Header header = read_header(file);
  file.erase(0, header.size);
  const std::uint64_t count = count_of(header.shape);
  const std::uint64_t size = header.dtype.size;
  const std::uint64_t needed = saturating_product(count, size);
  if (needed == kSaturated) throw FormatError("has a damaged header: its size overflows");
  if (file.size() != needed) {
    throw FormatError(fmt::format("is {}: its shape {} takes {} bytes, and it has {}",
                                  file.size() < needed ? "cut short" : "longer than its header says",
                                  to_string(header.shape), needed, file.size()));
  }

  if (!header.big_endian.empty()) swap_bytes(file.data(), {0, count, size, std::move(header.big_endian)});
  if (header.is_fortran_order) file = in_c_order(file, header.shape, size);
  return {std::move(header.dtype), std::move(header.shape), std::move(file)};
}

}  // namespace polyc::npy
