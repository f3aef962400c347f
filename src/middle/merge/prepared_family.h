#pragma once

#include <vector>

#include "middle/analysis/costs.h"
#include "middle/merge/merger.h"

namespace polyc::middle::merge {

/// A family whose members have been through `open_closures` and `set_own_arrays_apart`, if their types differ.
class PreparedFamily {
 public:
  PreparedFamily(Family family, Costs& costs);
  PreparedFamily(const PreparedFamily&) = delete;
  PreparedFamily& operator=(const PreparedFamily&) = delete;

  const Family& members() const { return members_; }
  bool has_unlike_types() const { return !copies_.empty(); }

 private:
  Family members_;
  std::vector<ir::Function> copies_;
};

}  // namespace polyc::middle::merge
