#pragma once

#include <stdexcept>

namespace polyc {

/// A file or a program that could not be used, which is the user's to mend.
class SystemError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace polyc
