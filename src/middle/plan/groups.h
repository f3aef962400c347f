// Numbers the groups of a key: one for each variant that cells are led to, and one for those that call none.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "base/ir/ir.h"

namespace polyc::middle::plan {

class Groups {
 public:
  /// The noted call that stands for none.
  static constexpr std::size_t kNoCall = 0;

  /// Starts the body of `key`.
  explicit Groups(ir::Function& key);

  std::uint32_t count() const;
  bool has(const ir::Function& variant) const { return groups_.contains(&variant); }
  /// Adds the statements that end the key with the group of `variant`.
  void choose(const ir::Function* variant, Span span, ir::Block& out);

  /// Adds a statement by which the key remembers a call of a fixed variant, and returns the call's number.
  std::size_t note_call(const ir::Function* variant, Span span, ir::Block& out);
  /// Ends the key for the cells that reach no choice: they are sorted by which of `last_calls` was their last.
  /// It is empty if no cell gets that far.
  void finish(const std::set<std::size_t>& last_calls);

 private:
  std::uint32_t group_of(const ir::Function* variant);

  ir::Function& key_;
  std::map<const ir::Function*, std::uint32_t> groups_;
  ir::Expr last_call_;                            ///< Until `finish`, it holds a call's number in place of a group.
  std::vector<const ir::Function*> noted_calls_;  ///< The variant of each.
};

}  // namespace polyc::middle::plan
