#pragma once

#include <source_location>
#include <stdexcept>
#include <string_view>

namespace polyc {

/// A fault of the compiler, not of the user's program.
class InternalError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

[[noreturn]] void internal_error(std::string_view what, std::source_location where = std::source_location::current());

inline void ensure(bool invariant, std::string_view what,
                   std::source_location where = std::source_location::current()) {
  if (!invariant) internal_error(what, where);
}

}  // namespace polyc
