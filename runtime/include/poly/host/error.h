#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

#include "poly/entry/table.h"

namespace poly {

/// A refused argument, a device that is missing or full, or a failure of CUDA.
class POLY_EXPORT Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What would be a panic in Rust, in one cell of a launch. That launch's outputs are unspecified.
class POLY_EXPORT Fault : public Error {
 public:
  Fault(std::string file, unsigned line, std::string message, std::size_t cell, std::string variant)
      : Error(file + ":" + std::to_string(line) + ": " + without_nul(message) + " (cell " + std::to_string(cell) +
              (variant.empty() ? "" : ", variant " + variant) + ")"),
        file_(std::move(file)),
        line_(line),
        message_(std::move(message)),
        cell_(cell),
        variant_(std::move(variant)) {}

  const std::string& file() const { return file_; }
  unsigned line() const { return line_; }
  /// What went wrong, without where.
  const std::string& message() const { return message_; }
  std::size_t cell() const { return cell_; }
  /// Empty outside a `poly fn`.
  const std::string& variant() const { return variant_; }

 private:
  /// One would end the text of `what()`.
  static std::string without_nul(std::string text) {
    for (std::size_t at = text.find('\0'); at != std::string::npos; at = text.find('\0', at))
      text.replace(at, 1, "\\0");
    return text;
  }

  std::string file_;
  unsigned line_;
  std::string message_;
  std::size_t cell_;
  std::string variant_;
};

namespace detail {

/// The most cells in a space and bytes in an argument. Sums of a few such numbers still fit 64 bits.
inline constexpr std::size_t kMaxSize = std::size_t{1} << 60;

inline bool product_fits(std::size_t a, std::size_t b) {
  std::size_t product = 0;
  return !__builtin_mul_overflow(a, b, &product) && product <= kMaxSize;
}

/// What a generated enum's `as_…` does when it holds another case.
inline void require_case(bool holds, const char* name) {
  if (!holds) throw Error(std::string("the value is not `") + name + "`");
}

}  // namespace detail
}  // namespace poly
