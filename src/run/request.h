#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace polyc::run {

/// `NAME=TEXT`
struct Assignment {
  std::string name;
  std::string text;
};

/// One launch, as the command line gives it.
struct Request {
  std::string kernel;                ///< Such as `blur`, `maths::add` or `add<f32>`. Empty for the file's only one.
  std::vector<std::uint64_t> space;  ///< As NumPy's shape, with x last. Empty if the inputs are to give it.
  std::vector<Assignment> values;
};

}  // namespace polyc::run
