#pragma once

#include <cstddef>
#include <unordered_map>
#include <unordered_set>

#include "base/ir/effects.h"
#include "base/ir/module.h"
#include "middle/merge/merger.h"
#include "middle/merge/structure.h"

namespace polyc::middle {

/// Gives each function its form with merged or with split bodies, and adds that to the module. A function that reaches
/// no `Dispatch` stays as it is, and so serves both.
class Scheduler {
 public:
  Scheduler(Schedule bodies, ir::Module& module, Types& types)
      : bodies_(bodies), module_(module), merger_(module, types) {}

  const ir::Function* schedule(const ir::Function& root);

 private:
  struct Hash {
    std::size_t operator()(const ir::Function* function) const { return merge::hash_of(*function); }
  };
  struct Equal {
    bool operator()(const ir::Function* a, const ir::Function* b) const { return merge::same(*a, *b); }
  };

  bool is_touched(const ir::Function& function) const;
  const ir::Function* rewrite(const ir::Function& original);

  Schedule bodies_;
  ir::Module& module_;
  merge::Merger merger_;
  ir::CallEffects calls_;
  std::unordered_set<const ir::Function*> visited_;
  std::unordered_map<const ir::Function*, const ir::Function*> scheduled_;
  std::unordered_set<const ir::Function*, Hash, Equal> distinct_;
};

}  // namespace polyc::middle
