// Which branches and loops the cells of one launch all take alike.
//
// A value is *uniform* at a point if the cells that come there together all have the same, and otherwise it *varies*.
// In `for s in scene { if x > s.limit { n += 1 } }`, with a shared `scene` and a cell's own `x`, the loop and `s` are
// uniform. The `if` varies, and so does `n` after it.
//
// The analysis follows each field through references and calls. It only guides plans, and may err either way: an array
// counts as one element, `i..i + 4` varies if `i` does, and what a cell stores in the host's memory isn't followed.
#pragma once

#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "base/ir/module.h"

namespace polyc::middle {

/// Of one function, for one chain of calls from the kernel. Cells that fault don't count. It knows statements by
/// address, and of those that it hasn't reached it says that they vary.
struct Uniformity {
  /// Of an `If`, `Switch` or `Dispatch`: its operand. Of a `For`: its bounds.
  bool condition_varies(const ir::Stmt& stmt) const;
  /// Whether some cells may leave a `Loop` or `For` in an earlier round than others, by any way out.
  bool rounds_vary(const ir::Stmt& loop) const { return !even_loops.contains(&loop); }
  /// Of the function that `call` runs.
  const Uniformity& in_callee(const ir::Expr& call) const;

  std::unordered_set<const ir::Stmt*> uniform_conditions;
  std::unordered_set<const ir::Stmt*> even_loops;
  std::unordered_map<const ir::Expr*, std::shared_ptr<const Uniformity>> callees;
};

/// Enough for what varies to spread through any ordinary loop.
inline constexpr int kAllRounds = 16;

/// Only a launch knows. Plans are made for even rows, unless one is asked for that those would have no use for.
enum class RowLengths : bool { Even, Ragged };

/// Of `kernel.function`, which is concrete or folded. The answers hold for the first `rounds` rounds of each loop.
Uniformity find_uniformity(const ir::Kernel& kernel, int rounds = kAllRounds, RowLengths rows = RowLengths::Even);

}  // namespace polyc::middle
