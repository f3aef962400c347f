#pragma once

#include <unordered_set>

#include "middle/merge/merger.h"

namespace polyc::middle::merge {

/// The types by which the members' locals of one origin differ, with the parts and pointees that make them differ.
class UnlikeTypes {
 public:
  explicit UnlikeTypes(const Family& family);

  bool has(Type type) const { return types_.contains(type); }
  /// Whether `type` is such a closure, or holds or points to one.
  bool leads_to_closure(Type type) const;
  const std::unordered_set<Type>& all() const { return types_; }

 private:
  std::unordered_set<Type> types_;
  std::unordered_set<Type> closures_;
};

}  // namespace polyc::middle::merge
