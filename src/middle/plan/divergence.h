// Where the cells of one launch hold different values and go different ways, along the path that is being traced.
// It errs towards a difference.
#pragma once

#include <cstddef>
#include <vector>

#include "base/ir/ir.h"
#include "middle/plan/knowledge.h"
#include "middle/plan/memory.h"

namespace polyc::middle::plan {

class Divergence {
 public:
  /// A point of the trace.
  struct Mark {
    std::size_t writes = 0;
    std::size_t calls = 0;
  };

  Divergence(const Memory& memory, Knowledge& now) : memory_(memory), now_(now) {}

  /// Whether `value` may differ between the cells that get here.
  bool varies(const ir::Expr& value) const;
  void set_varying(ir::LocalId id, bool is_varying);
  /// Takes in an `Assign` that the key makes.
  void follow(const ir::Stmt& assignment);
  /// Takes in a call of a costly `poly fn`.
  void count_call();

  Mark mark() const { return {written_.size(), calls_}; }
  /// Ends a branch or block, in which all cells went the same way from `start` on. A launch is taken to go the way
  /// that has work, if one has.
  void leave(Mark start);
  /// Ends one in which they went different ways from `parting` on.
  void rejoin(Mark parting);

 private:
  const Memory& memory_;
  Knowledge& now_;
  std::vector<ir::LocalId> written_;  ///< In the order of the trace.
  std::size_t calls_ = 0;
};

}  // namespace polyc::middle::plan
