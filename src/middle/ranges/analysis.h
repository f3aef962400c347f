// The range analysis. It runs the program on symbols from each root, and walks into each callee with what its caller
// knows, once for each variant. What it finds of a node holds in every run that comes there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/ir/module.h"
#include "middle/ranges/form.h"
#include "middle/ranges/summary.h"

namespace polyc::middle::ranges {

/// Where lengths are compact, the space and all slices of sized elements are at most this long.
inline constexpr Wide kMaxCompactLength = power_of_two(31) - 1;
inline constexpr Wide kMaxIndex = power_of_two(32) - 1;

/// A node that no run reaches is in none of the tables.
struct Findings {
  static constexpr std::size_t kSeveral = SIZE_MAX;

  std::unordered_map<const ir::Stmt*, bool> check_holds;
  /// The value of a `bool`, as 0 or 1, or `kSeveral`.
  std::unordered_map<const ir::Expr*, std::size_t> truth;
  /// The arm that a `Switch` takes, which is past its last if it takes none, or `kSeveral`.
  std::unordered_map<const ir::Stmt*, std::size_t> arm_taken;
  /// With compact lengths: whether a `usize` is at most `kMaxIndex`.
  std::unordered_map<const ir::Expr*, bool> is_small;
};

enum class Lengths : std::uint8_t { Any, Compact };

Findings analyse(const ir::Module& module, Types& types, Lengths lengths);

/// Where the cells lie for which `function`, a copy of the kernel's, would probably need no checks of its grids.
ir::Interior survey_edges(const ir::Module& module, Types& types, const ir::Kernel& kernel,
                          const ir::Function& function);

/// A test that can stand before a loop: `form >= 0`, where `names` gives each symbol.
struct LoopConditions {
  std::vector<Form> forms;
  std::unordered_map<Symbol, std::pair<ir::Expr, Interval>> names;
  /// The checks, in the loop and in what it calls, that the conditions would probably settle.
  std::unordered_set<const ir::Stmt*> checks;
};

/// The walk begins with the statements of `lead_in`, so the conditions name what those read, and not what they write.
LoopConditions find_loop_conditions(const ModuleSummary& summary, Types& types, const ir::Function& function,
                                    const ir::Stmt& loop, std::span<const ir::Stmt* const> lead_in);

}  // namespace polyc::middle::ranges
