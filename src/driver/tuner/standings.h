#pragma once

#include <deque>
#include <vector>

#include "driver/tuner/tune.h"

namespace polyc::jit {

struct Contender : Trial {
  const poly::Kernel* kernel = nullptr;
};

/// The plans that have been tried, of which the first is the untuned one, and what their times say.
class Standings {
 public:
  explicit Standings(bool is_on_gpu) : is_on_gpu_(is_on_gpu) {}

  void add(Contender contender);
  bool is_empty() const { return contenders_.empty(); }
  const Contender& untuned() const { return contenders_.front(); }
  /// Null while there is none.
  const Contender* fastest();

  /// The best plan of each kin, if it takes less than `margin` times the best time.
  std::vector<Plan> leaders(double margin);
  /// The few best within `margin`, the favourite, and the untuned plan.
  std::vector<Contender*> finalists(double margin);
  /// The simplest of those that tie with the fastest, and are no slower than the untuned plan.
  Contender* favourite(const std::vector<Contender*>& among) const;
  /// What a reader compares: the winner, the untuned plan, and the fastest that runs its cells in order.
  std::vector<Contender*> landmarks(Contender& winner);

  /// As `TuneResult` has them.
  std::vector<Trial> trials();

 private:
  std::vector<Contender*> ranking();

  bool is_on_gpu_;
  std::deque<Contender> contenders_;
};

}  // namespace polyc::jit
