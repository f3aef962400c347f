#pragma once

#include <vector>

#include "base/ir/ir.h"
#include "middle/analysis/variant_sets.h"

namespace polyc::middle {

/// Which variants of a merged function can come to a mention of one local.
struct Reach {
  VariantSet variants;
  /// Whether code that other variants run too stands between its mentions.
  bool spans_shared_code = false;
};

/// By local. `function` is merged and folded. A set may be too large, and is never too small.
std::vector<Reach> find_reach(const ir::Function& function);

}  // namespace polyc::middle
