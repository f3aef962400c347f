// Where the paths of a trace fork and meet, and whether the cells of a launch part there.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "base/ir/ir.h"
#include "middle/plan/key.h"
#include "middle/plan/known_values.h"

namespace polyc::middle::plan {

/// What holds at one point of a key.
struct Path {
  bool is_reached = false;
  KnownValues known = {};
  std::set<std::size_t> last_calls = {};  ///< Which of the calls that `Groups` noted may have been the last.
  bool may_lack_work = false;             ///< The cell may have called no costly variant so far.
  bool may_be_idle = false;               ///< That may be so although other cells have.

  /// Leaves what holds here or at `other`, whichever the thread came through.
  void meet(const Path& other);
};

class Paths {
 public:
  /// Whether every cell of the launch comes to this point, if one does.
  bool are_cells_together() const;
  /// Takes in a call of a costly `poly fn`.
  void count_call();

  /// Traces the arms of `branch`, each from what holds now. Unless it `is_total`, a cell may also take none.
  void fork(const ir::Stmt& branch, bool varies, bool is_total, std::size_t arms,
            const std::function<void(std::size_t)>& trace_arm);
  /// Traces a `Block`, or a loop's first round. If a jump out of it had to be guessed at, says why.
  std::optional<Obstacle> enclose(ir::LabelId label, const std::function<void()>& trace_body);
  /// Ends the present path at the end of an enclosing block.
  void jump(ir::LabelId label);

  bool has_jump_out(const ir::Stmt& stmt) { return !left_by(stmt).empty(); }
  /// The key can't tell whether `stmt` jumps out.
  void doubt_jumps(const ir::Stmt& stmt, Obstacle why);
  /// The innermost enclosing block that the cell may have left already.
  std::optional<ir::LabelId> doubted_block() const;

  Path now;

 private:
  struct Open {
    ir::LabelId label = 0;
    Path at_breaks = {};
    std::optional<Obstacle> doubt = {};
    /// The count of calls at the first branch where only some cells may jump out.
    std::optional<std::size_t> parting = {};
  };

  std::vector<Open*> left_by(const ir::Stmt& stmt);
  /// Ends code in which all cells went the same way. A launch is taken to go the way that has work, if one has.
  void end_uniform(std::size_t calls_before);
  void end_divergent(std::size_t calls_before);

  std::vector<Open> open_;
  std::size_t varying_branches_ = 0;  ///< Around this point.
  std::size_t calls_ = 0;
};

}  // namespace polyc::middle::plan
