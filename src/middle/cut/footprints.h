// Which parts of its arguments a callee may use. A generator that is lent to `next` thus keeps its seed unchanged.
#pragma once

#include <unordered_map>
#include <vector>

#include "base/ir/ir.h"

namespace polyc::middle::cut {

/// Its expressions say only which fields and references they go through: their indices mean nothing.
struct Footprint {
  std::vector<ir::Expr> reads;   ///< Places, as is the next.
  std::vector<ir::Expr> writes;  ///< Perhaps only in part, or not at all.
  std::vector<ir::Expr> leaks;   ///< Values through whose references anything may be done, at any depth.
};

class Footprints {
 public:
  /// Of a call or an intrinsic, in terms of its operands.
  Footprint of(const ir::Expr& call);

 private:
  class Finder;

  std::unordered_map<const ir::Function*, Footprint> of_callee_;  ///< In terms of its parameters.
};

}  // namespace polyc::middle::cut
