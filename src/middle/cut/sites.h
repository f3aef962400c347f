// Where a kernel is worth cutting into phases, and what that promises. It reads concrete or folded IR.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <unordered_set>

#include "base/ir/module.h"
#include "middle/analysis/uniformity.h"

namespace polyc::middle::cut {

/// What a warp pays, in instructions, each time that its lanes go back to their scheduler.
constexpr double trip_cost(Phases phases) { return phases == Phases::Pool ? 70 : 40; }

/// A finer grain than this also cuts the light loops that may well gain nothing.
inline constexpr std::uint32_t kLeastSafeGrain = 32;

/// On a loop or a branch. The last two say that it is cut.
enum class Verdict : std::uint8_t {
  Even,  ///< It is the same in every cell.
  Unrolled,
  FewRounds,
  InShortLoop,
  Light,
  BelowGrain,
  NeedsPool,
  Sifted,  ///< Only `sift_loops` gives it.
  CutInside,
  Cut,
};

struct Finding {
  Verdict verdict = Verdict::Even;
  double cost = 0;        ///< Of one round, or of all the arms in turn, without what is cut out of them.
  double busy_share = 1;  ///< Of the lanes in a loop that runs in order.
  double ways = 0;        ///< Of a branch.
};

/// Statements and arms are known by address.
struct Sites {
  std::unordered_set<const ir::Stmt*> loops;        ///< A lane may leave these between two rounds, and come back.
  std::unordered_set<const ir::Arm*> arms;          ///< A cell waits before these, until a warp's worth have come.
  std::unordered_set<const ir::Function*> holders;  ///< The functions that have any of them, or call one that has.
  bool is_in_loops = false;                         ///< Some site is a loop, or inside one.
  bool are_too_many = false;                        ///< Then none is listed.
  bool has_loads = false;                           ///< The kernel reads or writes elements of slices.
  double time = 0;                                  ///< A guess at a warp's instructions for 32 cells.
  std::unordered_map<const ir::Stmt*, Finding> findings;  ///< Why each is a site or isn't, even if there are too many.

  bool is_empty() const { return loops.empty() && arms.empty(); }
};

class SiteFinder {
 public:
  explicit SiteFinder(const ir::Kernel& kernel);

  /// Each arm that costs `grain` instructions, if `phases` is a pool, and each loop in which lanes idle for as many.
  Sites find(Phases phases, std::uint32_t grain) const;
  /// All that the kernel's options would let it be cut at.
  Sites find_finest() const;
  double time_in_order() const { return find(Phases::None, 0).time; }

 private:
  const ir::Kernel& kernel_;
  Uniformity uniformity_;
};

}  // namespace polyc::middle::cut
