// Any bytes are refused, or give an array of the right size that can be written and read again.
#include <optional>
#include <string>

#include "base/support/internal_error.h"
#include "driver/npy/array.h"
#include "driver/npy/header.h"
#include "target.h"

namespace polyc::fuzz {
namespace {

std::optional<npy::Array> read_or_refuse(std::string_view file) try {
  return npy::read(std::string(file));
} catch (const npy::FormatError&) {
  return std::nullopt;
}

void check_file(std::string_view file) {
  const std::optional<npy::Array> array = read_or_refuse(file);
  if (!array) return;
  ensure(array->bytes.size() == npy::count_of(array->shape) * array->dtype.size, "the size is wrong");
  const npy::Array again = npy::read(npy::write(*array));
  ensure(again.bytes == array->bytes && again.shape == array->shape, "the values changed");
  ensure(npy::to_string(again.dtype) == npy::to_string(array->dtype), "the dtype changed");
}

/// A mutation seldom keeps the header's length right, so the first line is also tried as a header.
std::string with_prefix(std::string_view input) {
  const std::size_t length = input.find('\n') + 1;
  std::string file(npy::kMagic);
  file += {static_cast<char>(2 + input.size() % 2), '\0'};
  for (unsigned i = 0; i < 4; ++i) file += static_cast<char>(length >> 8 * i);
  return file.append(input);
}

}  // namespace
}  // namespace polyc::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace polyc::fuzz;
  check_file(as_text(data, size));
  check_file(with_prefix(as_text(data, size)));
  return 0;
}
