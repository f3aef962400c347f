// A topological merge: a key is ready once it is at the front of every list that holds it.
#include "middle/merge/align.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <queue>
#include <tuple>
#include <utility>

namespace polyc::middle::merge {
namespace {

using Key = std::uint32_t;

class Aligner {
 public:
  Aligner(const std::vector<std::vector<Key>>& lists, const std::function<std::uint64_t(Position)>& weight)
      : lists_(lists), weight_(weight), cursors_(lists.size()) {
    for (std::uint32_t list = 0; list < lists.size(); ++list) {
      for (std::uint32_t index = 0; index < lists[list].size(); ++index) {
        const Key key = lists[list][index];
        if (key >= keys_.size()) keys_.resize(key + 1);
        keys_[key].holders.push_back({list, index});
        ++remaining_;
      }
    }
    for (std::uint32_t list = 0; list < lists.size(); ++list) arrive(list);
  }

  std::vector<std::vector<Position>> run() {
    std::vector<std::vector<Position>> steps;
    while (remaining_ != 0) steps.push_back(take(ready_.empty() ? costliest_to_wait_for() : pop_ready()));
    return steps;
  }

 private:
  struct KeyState {
    std::vector<Position> holders;  ///< Those not yet taken.
    std::size_t at_front = 0;
  };
  /// The number of holders, the first of them, and the key.
  using Ready = std::tuple<std::size_t, std::uint32_t, Key>;

  std::optional<Key> front(std::uint32_t list) const {
    if (cursors_[list] == lists_[list].size()) return std::nullopt;
    return lists_[list][cursors_[list]];
  }

  void arrive(std::uint32_t list) {
    const std::optional<Key> key = front(list);
    if (!key) return;
    KeyState& state = keys_[*key];
    if (++state.at_front == state.holders.size()) ready_.emplace(state.at_front, state.holders[0].list, *key);
  }

  Key pop_ready() {
    const Key key = std::get<2>(ready_.top());
    ready_.pop();
    return key;
  }

  /// Takes `key` from the lists that have it at their front.
  std::vector<Position> take(Key key) {
    KeyState& state = keys_[key];
    std::vector<Position> step;
    for (const Position holder : std::exchange(state.holders, {})) {
      (holder.index == cursors_[holder.list] ? step : state.holders).push_back(holder);
    }
    state.at_front = 0;
    remaining_ -= step.size();
    for (const Position taken : step) {
      ++cursors_[taken.list];
      arrive(taken.list);
    }
    return step;
  }

  /// Waiting for a key would take all that stands before it in another list apart from its partners.
  Key costliest_to_wait_for() {
    if (weight_before_.empty()) sum_weights();
    std::vector<Key> fronts;
    for (std::uint32_t list = 0; list < lists_.size(); ++list) {
      if (const std::optional<Key> key = front(list)) fronts.push_back(*key);
    }
    std::ranges::sort(fronts);
    fronts.erase(std::ranges::unique(fronts).begin(), fronts.end());
    return std::ranges::max(fronts, {}, [&](Key key) {
      std::uint64_t cost = 0;
      for (const auto [list, index] : keys_[key].holders) {
        cost = std::max(cost, weight_before_[list][index] - weight_before_[list][cursors_[list]]);
      }
      return cost;
    });
  }

  void sum_weights() {
    for (std::uint32_t list = 0; list < lists_.size(); ++list) {
      std::vector<std::uint64_t>& sums = weight_before_.emplace_back(1, 0);
      for (std::uint32_t i = 0; i < lists_[list].size(); ++i) sums.push_back(sums.back() + weight_({list, i}));
    }
  }

  const std::vector<std::vector<Key>>& lists_;
  const std::function<std::uint64_t(Position)>& weight_;
  std::vector<std::uint32_t> cursors_;
  std::vector<KeyState> keys_;
  std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready_;
  std::size_t remaining_ = 0;
  std::vector<std::vector<std::uint64_t>> weight_before_;
};

}  // namespace

std::vector<std::vector<Position>> align(const std::vector<std::vector<std::uint32_t>>& lists,
                                         const std::function<std::uint64_t(Position)>& weight) {
  return Aligner(lists, weight).run();
}

}  // namespace polyc::middle::merge
