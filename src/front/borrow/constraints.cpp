#include "front/borrow/constraints.h"

#include <cstddef>
#include <unordered_set>
#include <utility>

namespace polyc::borrow {

RegionId Constraints::add_region() {
  outlived_.emplace_back();
  return region_count() - 1;
}

Regions Constraints::add_regions(std::size_t count) {
  Regions regions(count);
  for (RegionId& region : regions) region = add_region();
  return regions;
}

void Constraints::add(RegionId longer, RegionId shorter, Cause cause) {
  if (longer == shorter || longer == kStaticRegion) return;
  outlived_[longer].push_back({longer, shorter, cause});
  history_.push_back(longer);
}

void Constraints::for_all(std::size_t count, const Leak& leak, const std::function<void(const Regions&)>& prove) {
  const Mark before = mark();
  const Regions placeholders = add_regions(count);
  placeholders_.insert(placeholders.begin(), placeholders.end());
  open_binders_.push_back(placeholders);
  prove(placeholders);
  open_binders_.pop_back();

  if (!has_leaked(placeholders)) {
    // Only `'static` outlives every lifetime.
    for (const RegionId placeholder : placeholders) add(placeholder, kStaticRegion, {.span = leak.span});
    return;
  }
  go_back(before);
  // Each later use of a value that holds the subject asks again.
  if (std::ranges::count(leaks_, leak.subject, &Leak::subject) == 0) leaks_.push_back(leak);
}

bool Constraints::would_leak(const std::function<void()>& relate) {
  if (!is_quantifying()) return false;
  const Mark before = mark();
  relate();
  const bool leaks = has_leaked(open_binders_.back());
  go_back(before);
  return leaks;
}

bool Constraints::has_leaked(const Regions& placeholders) const {
  bool is_found = false;
  for (const RegionId placeholder : placeholders) {
    search(placeholder, [&](RegionId shorter, Cause) {
      is_found = is_found || (shorter != placeholder && shorter <= placeholders.back());
      return is_found ? Step::Stop : Step::Continue;
    });
  }
  return is_found;
}

void Constraints::go_back(Mark to) {
  for (; history_.size() > to.constraints; history_.pop_back()) outlived_[history_.back()].pop_back();
  type_tests_.resize(to.type_tests);
}

void Constraints::search(RegionId start, const std::function<Step(RegionId, Cause)>& visit) const {
  std::vector<std::pair<RegionId, Cause>> queue = {{start, {}}};
  std::unordered_set<RegionId> seen = {start};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const auto [region, blamed] = queue[next];
    const Step step = visit(region, blamed);
    if (step == Step::Stop) return;
    if (step == Step::Prune) continue;
    for (const Constraint& constraint : outlived_[region]) {
      if (!seen.insert(constraint.shorter).second) continue;
      // The last step that the user wrote is where the value ends up in the wrong place.
      const bool is_telling = constraint.cause.kind != Cause::Kind::Internal ||
                              (blamed.kind == Cause::Kind::Internal && constraint.cause.span != Span{});
      queue.emplace_back(constraint.shorter,
                         is_telling && blamed.kind != Cause::Kind::Return ? constraint.cause : blamed);
    }
  }
}

bool Constraints::reaches(RegionId longer, RegionId shorter) const {
  bool is_reached = false;
  search(longer, [&](RegionId region, Cause) {
    is_reached = region == shorter || region == kStaticRegion;
    return is_reached ? Step::Stop : Step::Continue;
  });
  return is_reached;
}

Regions Constraints::nearest_universals(RegionId region) const {
  Regions found;
  search(region, [&](RegionId shorter, Cause) {
    if (!is_universal(shorter) && !is_placeholder(shorter)) return Step::Continue;
    found.push_back(shorter);
    return Step::Prune;
  });
  return found;
}

}  // namespace polyc::borrow
