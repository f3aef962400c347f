#pragma once

#include <unordered_set>

#include "base/ir/ir.h"

namespace polyc::emit {

/// The jumps that C++'s `break` and `continue` can't make. Each becomes a `goto` to just after a closing brace, so it
/// passes no declaration.
struct Gotos {
  std::unordered_set<const ir::Stmt*> jumps;
  std::unordered_set<const ir::Stmt*> left;       ///< The blocks and loops that need a label after them.
  std::unordered_set<const ir::Stmt*> continued;  ///< The loops that need one at the end of their body.
};

Gotos find_gotos(const ir::Function& function);

}  // namespace polyc::emit
