// A variable is *live* at a point if some path from there reads it before overwriting it.
//
// `Liveness` works on any variables that its client can number, and `LocalLiveness` applies it to a function's locals.
// Both take concrete or folded IR, and know statements by address.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/ir/effects.h"
#include "base/ir/ir.h"
#include "middle/analysis/shared_sets.h"

namespace polyc::middle {

enum class Point : std::uint8_t {
  Before,
  After,     ///< Where the statement ends, and not where a jump out of it leads.
  LoopHead,  ///< At the start of each round of a `Loop`, or before a `For` tests its counter.
};

/// What a statement does itself, without those inside it. It reads first.
struct Accesses {
  std::vector<Variable> reads;
  std::vector<Variable> overwrites;        ///< Wholly and for certain.
  std::vector<Variable> reads_each_round;  ///< A `For`'s counter and end.
};

/// What is live where control leaves the block that is analysed. After a `Return`, nothing is.
struct LiveAtExits {
  std::vector<Variable> end;
  std::map<ir::LabelId, std::vector<Variable>> breaks;  ///< To labels outside the block, as are the next.
  std::map<ir::LabelId, std::vector<Variable>> continues;
};

/// It visits a statement once, and once more for each loop around it.
class Liveness {
 public:
  Liveness(std::span<const ir::Stmt> block, std::size_t variable_count,
           const std::function<Accesses(const ir::Stmt&)>& accesses_of, const LiveAtExits& exits);

  bool is_live(Variable variable, Point point, const ir::Stmt& stmt) const;
  /// In rising order.
  std::vector<Variable> live(Point point, const ir::Stmt& stmt) const;

 private:
  class Solver;

  SharedSets sets_;
  std::unordered_map<const ir::Stmt*, std::array<SharedSets::Set, 3>> live_;  ///< By `Point`.
};

/// A write to a part of a local neither reads nor overwrites it. A local whose address is taken is also live wherever
/// a local is that may lead to it.
class LocalLiveness {
 public:
  LocalLiveness(const ir::Function& function, const ir::CallEffects& calls);

  bool is_live(ir::LocalId id, Point point, const ir::Stmt& stmt) const;
  /// In rising order.
  std::vector<ir::LocalId> live(Point point, const ir::Stmt& stmt) const;

 private:
  Liveness by_name_;
  std::map<ir::LocalId, std::vector<ir::LocalId>> borrowers_;  ///< The locals that may lead to each.
};

}  // namespace polyc::middle
