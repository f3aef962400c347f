#include "middle/explain/tally.h"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace polyc::explain {
namespace {

Variants names_in(const middle::VariantSet& set, const Variants& names) {
  Variants result;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (set[i]) result.push_back(names[i]);
  }
  return result;
}

}  // namespace

bool Tally::holds(Span span) const {
  const Span whole = function_.whole;
  return span.file == whole.file && span.begin >= whole.begin && span.end <= whole.end;
}

void Tally::add_code(Span span, const middle::VariantSet& runners) {
  std::vector<middle::VariantSet>& known = lines_[sources_.locate(span).line].runners;
  if (std::ranges::find(known, runners) == known.end()) known.push_back(runners);
}

void Tally::add_branch(Branch branch) {
  const auto [first, last] = branches_.equal_range(branch.span);
  const auto same = std::find_if(first, last, [&](const auto& known) { return known.second.groups == branch.groups; });
  if (same == last) {
    branches_.emplace(branch.span, std::move(branch));
  } else {
    same->second.is_in_loop |= branch.is_in_loop;
  }
}

void Tally::add_parting_call(Span span, const std::string& callee) {
  lines_[sources_.locate(span).line].parting_callees.insert(callee);
}

void Tally::fill(Listing& listing, const Variants& names) const {
  listing.variants = names_in(callers_, names);
  for (const auto& [number, facts] : lines_) {
    Line& line = listing.lines.emplace_back(Line{.number = number});
    for (const middle::VariantSet& runners : facts.runners) {
      if (runners == callers_) {
        line.has_shared_code = true;
      } else {
        line.groups.push_back(names_in(runners, names));
      }
    }
    line.parts_inside.assign(facts.parting_callees.begin(), facts.parting_callees.end());
  }
  for (const auto& [span, branch] : branches_) {
    Parting& parting = listing.partings.emplace_back(Parting{.span = span,
                                                             .waiting = names_in(branch.waiting, names),
                                                             .is_in_loop = branch.is_in_loop,
                                                             .only_picks_values = branch.only_picks_values});
    for (const middle::VariantSet& group : branch.groups) parting.groups.push_back(names_in(group, names));
  }
}

}  // namespace polyc::explain
