// The few of Python's literals that a .npy header is written in.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace polyc::npy {

struct PythonValue {
  enum class Kind : std::uint8_t { Bool, Integer, String, Tuple, List, Dict };

  Kind kind = Kind::Bool;
  std::uint64_t number = 0;
  std::string text;                ///< In UTF-8.
  std::vector<PythonValue> items;  ///< A dictionary's keys and values in turn.
};

enum class Encoding : std::uint8_t { Latin1, Utf8 };

/// Throws `FormatError`.
PythonValue parse_python(std::string_view text, Encoding encoding);

[[noreturn]] void refuse_header(std::string_view reason);

}  // namespace polyc::npy
