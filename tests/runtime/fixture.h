#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "poly/poly.h"

class OnDevice : public testing::Test {
 protected:
  /// No test may leave a fault behind.
  void TearDown() override { EXPECT_NO_THROW(device.synchronize()); }

  /// The text of the fault of what `launch` runs, from the name of the file on.
  std::string fault_text(const std::function<void()>& launch) const;

  const poly::Device device = poly::Device::best();
};

/// 0, 1, 2 and so on.
template <class T>
std::vector<T> ramp(std::size_t length) {
  std::vector<T> values(length);
  std::iota(values.begin(), values.end(), T{});
  return values;
}

/// The message of the `poly::Error` that `action` throws.
template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const poly::Error& error) {
    return error.what();
  }
  return "no error";
}

/// Of what `launch` runs, which on a GPU takes a wait to hear of.
template <class Waitable>
std::optional<poly::Fault> fault_of(const Waitable& waitable, const std::function<void()>& launch = [] {}) {
  try {
    launch();
    waitable.synchronize();
  } catch (const poly::Fault& fault) {
    return fault;
  }
  return std::nullopt;
}

inline std::string OnDevice::fault_text(const std::function<void()>& launch) const {
  const std::optional<poly::Fault> fault = fault_of(device, launch);
  const std::string text = fault ? fault->what() : "no fault";
  return text.substr(text.rfind('/', text.find(':')) + 1);
}
