// A CUDA header as compilers other than nvcc can read it. A plain C++ one gets it without what runs only on a GPU.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace polyc::headers {

using HeaderReader = std::function<std::optional<std::string>(const std::string& path)>;

struct HostView {
  /// An `#include` of the header, or what is left of its text, with its own lines' numbers.
  std::string text;
  /// The header, and all that it includes by a quoted, relative path.
  std::vector<std::string> files;
  std::string contents;               ///< Of all those.
  bool has_computed_include = false;  ///< An `#include` of a macro, whose file is not among those.
  /// Each by its whole name, as `::a::f`, and outside a class also by its last part.
  std::set<std::string, std::less<>> device_functions;
  std::set<std::string, std::less<>> host_functions;
};

/// Nothing if there is no such file. The `path` is absolute.
std::optional<HostView> read_host_view(const std::string& path, const HeaderReader& read);

/// NVRTC takes every function for a device's, so it gets the text without the host's that launch kernels or call CUDA's
/// runtime. Nothing if there are none.
std::optional<std::string> read_nvrtc_view(const std::string& path, const HeaderReader& read);

/// Nothing for the few paths that C++ can't name, since an `#include` has no escapes.
std::optional<std::string> include_line(std::string_view path);

}  // namespace polyc::headers
