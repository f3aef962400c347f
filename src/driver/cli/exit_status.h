#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace polyc::cli {

enum class ExitStatus : std::uint8_t {
  Success = 0,
  UserError = 1,  ///< In the program, its files or its tests.
  WrongCommandLine = 2,
  InternalError = 70,
};

/// Ends a command, with a message that has no place in a source file.
class Failure : public std::runtime_error {
 public:
  Failure(ExitStatus status, const std::string& message) : std::runtime_error(message), status_(status) {}
  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

}  // namespace polyc::cli
