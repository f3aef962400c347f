#include "front/check/checker.h"

#include <map>

#include "front/check/body_checker.h"
#include "front/check/variant_facts.h"
#include "front/declare/survey.h"

namespace polyc {

struct Checker::Entry {
  /// Null while that variant is being checked.
  std::map<VariantIndex, std::unique_ptr<Body>> bodies;
  Body cyclic{.has_errors = true};
  VariantFacts facts;
};

Checker::Checker(Items& items) : traits_(items) {}
Checker::~Checker() = default;

Checker::Entry& Checker::entry(const Def& owner) {
  std::unique_ptr<Entry>& found = entries_[&owner];
  if (!found) found = std::make_unique<Entry>();
  return *found;
}

const Body& Checker::body(const Def& owner, VariantIndex variant) {
  Entry& known = entry(owner);
  const auto [slot, is_new] = known.bodies.try_emplace(variant);
  if (slot->second) return *slot->second;
  if (!is_new) {
    items().diagnostics().error(check::codes::kCycle, owner.span, "checking `{}` needs a constant that depends on it",
                                owner.name);
    return known.cyclic;
  }
  const auto* constant = owner.as<ConstDef>();
  const VariantIndex in_view = constant != nullptr ? constant->variant : variant;
  const Diagnostics::VariantScope scope(items().diagnostics(), items().variant_context(owner, in_view));
  slot->second = std::make_unique<Body>(check::BodyChecker(traits_, known.facts, owner, in_view).run());
  slot->second->variant = variant;
  if (Survey* survey = items().survey()) survey->bodies.push_back(slot->second.get());
  return *slot->second;
}

void Checker::check_all_variants(const Def& owner) {
  const auto* function = owner.as<FnDef>();
  bool has_errors = false;
  for (VariantIndex variant = 0; variant < (function != nullptr ? function->body_count() : 1); ++variant) {
    has_errors |= body(owner, variant).has_errors;
  }
  if (!has_errors) entry(owner).facts.report(items().diagnostics());
}

void Checker::forget_bodies() { entries_.clear(); }

}  // namespace polyc
