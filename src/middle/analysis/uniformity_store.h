// What the uniformity analysis knows of the locals of all the calls under way, and how that merges where paths meet.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

namespace polyc::middle::uniformity {

/// A leaf of a local, by its position on the stack.
using Address = std::uint32_t;

/// Where in the locals a place may lie.
struct Target {
  Address first = 0;
  bool is_exact = true;  ///< Otherwise it shares its leaves, as an array's element does.

  auto operator<=>(const Target&) const = default;
};

struct Leaf {
  bool is_set = false;  ///< No program reads one that isn't, such as the payload of a `None`.
  bool varies = false;
  std::set<Target> targets = {};  ///< Of a reference. None if it leads to a table, or to the host's memory.

  /// Makes it stand for `other` too.
  void include(const Leaf& other);
  bool operator==(const Leaf&) const = default;
};

using Leaves = std::vector<Leaf>;

/// It logs its changes, so that a branch takes time for what it writes and not for all that there is.
class Store {
 public:
  struct Contents {
    Leaf leaf;
    std::size_t write = 0;  ///< Numbers the write that put it there.
  };

  /// A point where paths meet.
  struct Junction {
    /// Cells may come to it by different paths, so what those have written differently varies after it.
    bool is_divergent = false;
    bool is_reached = false;
    std::size_t seen = 0;                     ///< How much of the log `merged` accounts for.
    std::map<Address, Contents> merged = {};  ///< What has changed since the first path came.
  };

  struct FrameMark {
    Address first = 0;
    std::size_t logged = 0;
  };

  FrameMark push_frame(std::size_t leaves);
  void pop_frame(FrameMark frame);

  /// A dead reference may lead past the top of the stack, where nothing is set.
  Leaf read(Address address) const { return address < stack_.size() ? stack_[address].leaf : Leaf(); }
  void write(Address address, Leaf leaf);

  /// Takes the present path to `junction`, and says whether that changed what holds there.
  bool arrive(Junction& junction);
  /// Goes on from `junction`, and says whether any path has come to it.
  bool resume(Junction& junction);
  /// Branches that nest very deeply take cubic time, so it stops merging at some point, and then knows nothing.
  bool has_given_up() const { return merges_ > kMostMerges; }

 private:
  static constexpr std::size_t kMostMerges = 16'000'000;

  void replace(Address address, Contents contents);

  std::vector<Contents> stack_;
  std::vector<std::pair<Address, Contents>> log_;  ///< With what was there before.
  std::size_t writes_ = 0;
  std::size_t merges_ = 0;
};

}  // namespace polyc::middle::uniformity
