#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace polyc {

/// The candidate that `name` is most likely a misspelling of, if any is close.
std::optional<std::string> closest_name(std::string_view name, std::span<const std::string> candidates);

/// "`a`", "`a` and `b`", "`a`, `b` and `c`".
std::string quoted_list(std::span<const std::string> names);

/// "1 argument", "2 arguments".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace polyc
