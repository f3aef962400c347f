// The one form in which every host describes its arrays, and how one is refused.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "driver/npy/array.h"
#include "poly/host/space.h"

namespace polyc::bind {

/// In NumPy's order, so with x last. It points into what the host has.
using Shape = std::span<const std::uint64_t>;

struct Array {
  const npy::Dtype* dtype = nullptr;
  Shape shape;
  std::span<const std::int64_t> strides;  ///< In bytes. One that is copied has none.
  /// Whether the host copies it for the launch, as it does a file. Any other is used where it lies.
  bool is_copied = false;
  /// Unless it is 0, no other dtype ever has it, so that a structure's fields needn't be compared at each launch.
  std::uint64_t dtype_key = 0;
};

/// What is wrong with the arguments of a call.
struct Refusal {
  std::string reason;  ///< If it is about one argument, words that follow its parameter's name: "is read-only".
  bool is_of_type = false;
  std::optional<std::size_t> param;  ///< Which one, from a function that was given them all.
};

/// Throws `poly::Error` if it overflows.
std::uint64_t count_of(Shape shape);
/// The last axis is x. Those before the last two are all z.
poly::Space space_of(Shape shape);

}  // namespace polyc::bind
