#include "base/support/internal_error.h"

#include <fmt/core.h>

namespace polyc {

void internal_error(std::string_view what, std::source_location where) {
  std::string_view file = where.file_name();
  if (const auto root = file.rfind("src/"); root != std::string_view::npos) file.remove_prefix(root);
  throw InternalError(fmt::format("{} ({}:{})", what, file, where.line()));
}

}  // namespace polyc
