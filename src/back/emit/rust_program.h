// What the generated code of a program that calls Rust leaves for other tools to finish.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/support/span.h"

namespace polyc::emit {

struct RustValue {
  std::string name;
  /// The type with its whole layout and no name of its own, such as `&{x: f32 at 0} (size 4, align 4)`.
  std::string shape;
  std::uint64_t size = 0;
};

/// The code calls function N as `poly_rust_entry_N(context, &result, arguments)`, with each argument's address.
struct RustFunction {
  std::string symbol;
  Span span;
  RustValue result;
  std::vector<RustValue> params;
};

struct RustProgram {
  std::vector<std::string> crates;  ///< Their folders.
  std::vector<RustFunction> functions;
  /// CUDA for clang. Its array `poly_entries` lists each kernel's compact and general instance, and then the tests.
  std::string kernels;
};

/// Puts before the CPU code the prefix that its library has in place of `poly_rust_entry`.
std::string with_rust_library(const std::string& cpu, const std::string& prefix);
/// Puts before the launchers what they launch, with the names of `poly_entries`.
std::string with_ptx(const std::string& launchers, const std::string& ptx, const std::vector<std::string>& entries);
/// Makes the launchers fail to compile, for the given reason.
std::string without_ptx(const std::string& reason);

}  // namespace polyc::emit
