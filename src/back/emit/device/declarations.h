// Where each local of a folded function is declared: in the innermost block that holds all its uses and all the uses
// of whatever may refer to it, as late as that allows.
#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/ir/ir.h"
#include "base/support/source.h"

namespace polyc::emit {

struct Declarations {
  /// The locals that are declared with no value just before a statement.
  std::unordered_map<const ir::Stmt*, std::vector<ir::LocalId>> before;
  /// The `Assign`s that declare their place, and the `For`s that declare their counter.
  std::unordered_set<const ir::Stmt*> declaring;
};

Declarations place_declarations(const ir::Function& function);

/// For each local, the user's name for it, or one that says what the temporary holds.
std::vector<std::string> suggest_names(const ir::Function& function, const Sources& sources);

}  // namespace polyc::emit
