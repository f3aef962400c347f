#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/model/defs.h"
#include "base/support/source.h"
#include "middle/analysis/variant_sets.h"
#include "middle/explain/divergence.h"

namespace polyc::explain {

/// A `Parting`, before its variants have names.
struct Branch {
  Span span;
  std::vector<middle::VariantSet> groups;
  middle::VariantSet waiting;
  bool is_in_loop = false;
  bool only_picks_values = false;
};

/// Gathers what is found about the text of one function, from all the merged functions that came of it.
class Tally {
 public:
  Tally(const FnDef& function, const Sources& sources) : function_(function), sources_(sources) {}

  const FnDef& function() const { return function_; }
  bool holds(Span span) const;

  void enter(const middle::VariantSet& callers) { callers_ |= callers; }
  void add_code(Span span, const middle::VariantSet& runners);
  void add_branch(Branch branch);
  void add_parting_call(Span span, const std::string& callee);

  /// `names` has the variants by their positions in the sets.
  void fill(Listing& listing, const Variants& names) const;

 private:
  struct Facts {
    std::vector<middle::VariantSet> runners;
    std::set<std::string> parting_callees;
  };

  const FnDef& function_;
  const Sources& sources_;
  middle::VariantSet callers_;
  std::map<std::uint32_t, Facts> lines_;
  std::multimap<Span, Branch> branches_;
};

}  // namespace polyc::explain
