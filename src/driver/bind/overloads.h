// Which of a kernel's overloads a call's arguments suit.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "driver/bind/dtypes.h"

namespace polyc::bind {

/// One for each parameter. Nothing stands for an argument that is no array, or is left out.
using Arrays = std::span<const std::optional<Array>>;

/// What a host says of such an argument, for a parameter of one overload.
struct ValueFit {
  std::optional<std::string> refusal;  ///< With the parameter's name.
  std::optional<npy::Dtype> dtype;     ///< If it has one of its own, as a NumPy number does.
};
using JudgeValue = std::function<ValueFit(std::size_t overload, std::size_t param)>;

/// A kernel's overloads, each known by its place among them.
class Overloads {
 public:
  /// They must outlast it, and be at least one.
  explicit Overloads(std::span<const jit::Overload> overloads);

  const jit::Overload& operator[](std::size_t overload) const { return overloads_[overload]; }

  /// The best for these arguments, and several if the arguments don't decide. The arrays choose first, and then the
  /// values. It stops once only one is left, so the host must still `read` each array and convert each value.
  /// Throws a `Refusal` if none is left.
  std::vector<std::size_t> choose(Arrays arrays, const JudgeValue& judge) const;
  /// Throws a `Refusal` unless `array` holds the parameter's type.
  Reading read(std::size_t overload, std::size_t param, const Array& array) const;

 private:
  [[noreturn]] void refuse(std::span<const std::size_t> left, std::size_t param, const Array& array) const;
  void keep_takers(std::vector<std::size_t>& left, Arrays arrays, const JudgeValue& judge) const;

  std::span<const jit::Overload> overloads_;
  std::vector<std::vector<ElementType>> types_;
};

}  // namespace polyc::bind
