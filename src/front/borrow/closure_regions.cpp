#include "front/borrow/closure_regions.h"

#include <algorithm>
#include <optional>
#include <set>

#include "front/borrow/codes.h"
#include "front/borrow/region_errors.h"

namespace polyc::borrow {
namespace {

class ClosureSummarizer {
 public:
  ClosureSummarizer(const Subject& subject, const Typing& typing, const Assumptions& assumptions)
      : subject_(subject), typing_(typing), assumptions_(assumptions), summary_{.slots = typing.closure_slots} {
    const Environment& environment = subject.environment;
    const std::size_t lifetimes = lifetime_count(subject.items(), *environment.owner, environment.variant);
    shared_ = typing.closure_slots;
    for (RegionId region = kStaticRegion + 1; region <= lifetimes; ++region) shared_.push_back(region);
    shared_.push_back(kStaticRegion);
  }

  ClosureSummary run() && {
    for (const Leak& leak : typing_.constraints.leaks()) {
      if (blamed_.insert(leak.span).second) report_leak(subject_.diagnostics(), leak);
    }
    for (const Constraint& relation : assumptions_.unproven_relations()) pass_on(relation);
    for (const TypeRequirement& requirement : assumptions_.unproven_types()) pass_on(requirement);
    // One error for each place.
    std::erase_if(summary_.requirements, [&](const Constraint& each) { return blamed_.contains(each.cause.span); });
    std::erase_if(summary_.type_requirements, [&](const TypeRequirement& each) { return blamed_.contains(each.span); });
    return std::move(summary_);
  }

 private:
  /// `region` if the body around can name it, or else one that it can name and that `serves` instead.
  template <typename Test>
  std::optional<RegionId> shared_for(RegionId region, const Test& serves) const {
    if (contains(shared_, region)) return region;
    const auto found = std::ranges::find_if(shared_, serves);
    return found != shared_.end() ? std::optional(*found) : std::nullopt;
  }

  RegionId upper_bound(RegionId region) const {
    return shared_for(region, [&](RegionId other) { return assumptions_.outlives(other, region); })
        .value_or(kStaticRegion);
  }

  void pass_on(const Constraint& relation) {
    const auto is_outlived = [&](RegionId other) { return assumptions_.outlives(relation.longer, other); };
    if (const std::optional<RegionId> longer = shared_for(relation.longer, is_outlived)) {
      summary_.requirements.push_back({*longer, upper_bound(relation.shorter), relation.cause});
    } else if (blamed_.insert(relation.cause.span).second) {
      report_escape(relation);
    }
  }

  void pass_on(const TypeRequirement& requirement) {
    TypeRequirement passed = {requirement.type, upper_bound(requirement.region), requirement.span};
    for (RegionId& region : passed.type.regions) {
      const auto same = shared_for(region, [&](RegionId other) { return assumptions_.amounts_to(region, other); });
      if (!same) {
        if (!blamed_.insert(requirement.span).second) return;
        return report_short_type(subject_.diagnostics(), requirement, subject_.environment.owner->generics.lifetimes);
      }
      region = *same;
    }
    summary_.type_requirements.push_back(std::move(passed));
  }

  void report_escape(const Constraint& relation) const {
    Diagnostics& diagnostics = subject_.diagnostics();
    const Span span = relation.cause.span;
    const Typed& self = typing_.locals[Subject::kClosureSelf];
    if (self.type->is(TypeKind::Ref) && relation.longer == self.regions[0]) {
      diagnostics
          .error(codes::kLifetimeTooShort, span, "captured variable cannot escape `{}` closure body",
                 subject_.closure()->mode == CallMode::Fn ? "Fn" : "FnMut")
          .caret("this lets a reference to a captured variable outlive the call")
          .note("a closure that can be called again has access to its captured variables only while it runs");
      return;
    }
    Diagnostic& diagnostic =
        contains(typing_.locals[0].regions, relation.shorter)
            ? diagnostics.error(codes::kLifetimeTooShort, span, "lifetime may not live long enough")
                  .caret("this returns a reference that the closure was given")
            : diagnostics.error(codes::kBorrowEscapes, span, "borrowed data escapes outside of closure")
                  .caret("a reference that the closure was given escapes here");
    diagnostic.note("the closure must accept a reference of any lifetime, even one that ends with the call");
  }

  const Subject& subject_;
  const Typing& typing_;
  const Assumptions& assumptions_;
  /// The regions that the body around can name, with the longest last.
  Regions shared_;
  /// What has no place comes from the function's signature, whose own check has reported it.
  std::set<Span> blamed_ = {Span{}};
  ClosureSummary summary_;
};

}  // namespace

ClosureSummary summarize_regions(const Subject& subject, const Typing& typing, const Assumptions& assumptions) {
  return ClosureSummarizer(subject, typing, assumptions).run();
}

}  // namespace polyc::borrow
