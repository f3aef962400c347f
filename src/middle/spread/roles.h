// Which statements of a cell all its lanes run, which only the first does, and which locals the lanes must share.
#pragma once

#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/ir/effects.h"
#include "base/ir/module.h"
#include "middle/spread/loops.h"

namespace polyc::middle::spread {

enum class Role : std::uint8_t {
  Alike,  ///< Every lane runs it, on locals of its own that have the same values.
  Once,   ///< The first lane runs it, since others can see what it does.
  Opens,  ///< Every lane runs its head, and the statements inside have roles of their own.
  Reads,  ///< A parallel loop that others can't see,
  Writes  ///< and one that they can.
};

struct Roles {
  /// For the statements of the body, and those directly inside one that `Opens`.
  std::unordered_map<const ir::Stmt*, Role> of;
  /// After each that is run `Once`: the lane's own locals that it may have changed, and that are still needed.
  std::unordered_map<const ir::Stmt*, std::vector<ir::LocalId>> passed_on;
  /// Those of the others that must wait for all lanes, since some may still be using what they change.
  std::unordered_set<const ir::Stmt*> must_wait;
  std::set<ir::LocalId> common;  ///< The locals of which a team has only one.
};

/// Each call of one of the `loops` in the folded `cell` is a whole statement, and gives its value to a local. No branch
/// or loop does anything in its head but read.
Roles assign_roles(const ir::Function& cell, const Functions& loops, const ir::CallEffects& effects);

}  // namespace polyc::middle::spread
