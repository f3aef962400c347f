#pragma once

#include <stdexcept>

namespace polyc {

/// A file or a program that could not be used, which is the user's to mend.
class SystemError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A signal such as Ctrl-C's ended a program that this one was waiting for. That is no failure of the program's.
class Interrupted : public std::runtime_error {
 public:
  explicit Interrupted(int signal) : std::runtime_error("interrupted"), signal_(signal) {}
  int signal() const { return signal_; }

 private:
  int signal_;
};

}  // namespace polyc
