// Visits a kernel's statements, and says where in the user's own code each stands.
#pragma once

#include <functional>

#include "base/ir/ir.h"

namespace polyc::explain {

struct Whereabouts {
  Span span;  ///< In the user's code: the call, if the statement is the library's.
  bool is_in_loop = false;
  Span selector = {};  ///< The outermost call of a merged function that led here, if one did.

  auto operator<=>(const Whereabouts&) const = default;
};

using UserVisitor = std::function<void(const ir::Stmt&, const Whereabouts&)>;

/// Takes in the callees of the folded `function`, and visits a statement before those that it holds. Leaves out the
/// message of a fault, and the checked copy of a loop, which runs only if a test before it fails.
void walk_as_written(const ir::Function& function, const UserVisitor& visit);

}  // namespace polyc::explain
