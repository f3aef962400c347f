#pragma once

#include <string>

#include "base/ir/ir.h"

namespace polyc::middle::merge {

/// What one variant does, over the locals and labels of the function that all of them are to share.
struct VariantBody {
  std::string name;  ///< The variant's.
  ir::Block body;
};

}  // namespace polyc::middle::merge
