#include "base/system/descriptor.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/system/error.h"

namespace polyc {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::optional<std::string> Descriptor::read_all() const {
  std::string bytes;
  std::array<char, std::size_t{1} << 14U> buffer = {};
  while (const ssize_t count = read(number_, buffer.data(), buffer.size())) {
    if (count > 0) bytes.append(buffer.data(), static_cast<std::size_t>(count));
    if (count < 0 && errno != EINTR) return std::nullopt;
  }
  return bytes;
}

bool Descriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = write(number_, bytes.data(), bytes.size());
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    if (count < 0 && errno != EINTR) return false;
  }
  return true;
}

Descriptor memory_file() {
  Descriptor file(memfd_create("polyc", MFD_CLOEXEC));
  if (!file) throw SystemError("can't make a file in memory: " + std::generic_category().message(errno));
  return file;
}

}  // namespace polyc
