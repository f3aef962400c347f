// Merging makes one function of several that come from one source, each of which serves another variant.
//
// 0. `PreparedFamily` rewrites each member, where their types differ, so that more can be shared and no array spills.
// 1. `share_frame` maps the members' locals and labels to those of the merged function, which gives a body for each.
// 2. `reconcile_heads` and `CallReconciler` rewrite each variant, keeping its meaning, so that what the source has once
//    is the same statement in as many variants as possible. Calls of different instances become calls of their merged
//    function.
// 3. `weave` emits equal statements once, puts the others under guards, and checks that each variant can be read back.
//
// Origins decide only what is tried. What is shared is equal in every part, so a poor origin costs speed and no result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/ir/module.h"
#include "middle/analysis/costs.h"

namespace polyc::middle::merge {

struct Member {
  std::string variant;
  const ir::Function* function = nullptr;
};

/// The members have distinct variants, as many parameters as each other, and no `Dispatch`.
using Family = std::vector<Member>;

/// A parameter of a merged function, for the members that have this type at this position, counted from 0.
struct Param {
  std::uint32_t position = 0;
  Type type = nullptr;
};

struct Merged {
  /// It takes the variant, and then `params`. If the members' results differ, it returns a record with one of each.
  const ir::Function* function = nullptr;
  std::vector<Param> params;
  /// Whether one call of it is better than a call of each member.
  bool is_useful = false;
  /// It has large locals of several members side by side, and could pass the limit on a thread's memory.
  bool is_too_large = false;
};

/// Adds merged functions to a module, one for each family.
class Merger {
 public:
  Merger(ir::Module& module, Types& types) : module_(module), types_(types) {}

  const Merged& merge(const Family& family);
  /// Null if calls of the members are better left as they are.
  const Merged* merge_if_useful(const Family& family);

  /// Replaces each `Dispatch` in `function` by a call of the merged function of its targets.
  void replace_dispatches(ir::Function& function);

 private:
  using Key = std::vector<std::pair<std::string, const ir::Function*>>;
  struct Budget {
    std::set<Key::value_type> members;
    std::size_t spent = 0;  ///< The sum of the families' sizes.
  };

  static Key key_of(const Family& family);
  Merged build(const Family& family);
  Type result_type(const Family& family);
  bool is_small_library_function(const ir::Function& function);
  bool charge(const Family& family);

  ir::Module& module_;
  Types& types_;
  Costs costs_;
  std::map<Key, Merged> merged_;
  std::map<std::vector<std::pair<std::string, std::uint32_t>>, Type> result_records_;
  /// How many variant parameters a function has got from merging.
  std::unordered_map<const ir::Function*, std::uint32_t> tag_counts_;
  std::unordered_map<const ir::Function*, bool> is_small_;
  std::unordered_map<const void*, Budget> budgets_;
};

}  // namespace polyc::middle::merge
