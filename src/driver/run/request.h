#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace polyc::run {

/// `NAME=TEXT`
struct Assignment {
  std::string name;
  std::string text;
};

/// Whether a value is the name of a file, and no literal.
inline bool names_file(std::string_view text) {
  return text.ends_with(".npy") || text.ends_with(".npz") || text.find('/') != std::string_view::npos;
}

/// One launch, as the command line gives it.
struct Request {
  std::string kernel;                ///< Such as `blur`, `maths::add` or `add<f32>`. Empty for the file's only one.
  std::vector<std::uint64_t> space;  ///< As NumPy's shape, with x last. Empty if the inputs are to give it.
  std::vector<Assignment> values;
};

}  // namespace polyc::run
