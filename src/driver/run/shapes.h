// Finds a launch's space, and checks each argument's shape against it.
#pragma once

#include <optional>
#include <vector>

#include "driver/run/binding.h"

namespace polyc::run {

struct Operand {
  const jit::Parameter* param = nullptr;
  std::optional<Elements> elements;  ///< Nothing if the request has none.
  bool is_literal = false;
};

/// `asked` is empty if the operands are to give the space. Fills in those that are missing, and all but `overload`.
Binding fit_to_space(std::vector<Operand> operands, const npy::Shape& asked);

}  // namespace polyc::run
