// What a kernel does to each of its atomic parameters.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "base/ir/module.h"
#include "middle/combine/small_values.h"

namespace polyc::middle::combine {

/// The kernel's function with all its atomic operations written out in it, without the fences that their orderings
/// don't ask for, and without the results that nothing reads. Nothing if that would be too long.
std::optional<ir::Function> with_atomics_written_out(const ir::Kernel& kernel, Types& types);

/// One atomic operation on a parameter.
struct Use {
  ir::Expr* operation = nullptr;
  bool is_result_used = false;
  bool may_be_of_another = false;  ///< It may also act on another parameter, or on a local.
  /// The parameter itself, if the operand is plainly one of its elements.
  const ir::Expr* slice = nullptr;
  std::optional<SmallValues::Range> elements = std::nullopt;
};

struct Uses {
  std::map<std::size_t, std::vector<Use>> of_param;
  bool has_fence = false;
};

/// They point into `flat`, which `with_atomics_written_out` has made. Each operation can take one more operand, and the
/// pointers stay good.
Uses find_uses(ir::Function& flat);

}  // namespace polyc::middle::combine
