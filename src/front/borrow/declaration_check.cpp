#include "front/borrow/declaration_check.h"

#include "front/borrow/codes.h"
#include "front/borrow/region_errors.h"

namespace polyc::borrow {
namespace {

Constraints with_universals(std::size_t count) {
  Constraints constraints;
  constraints.add_regions(count);
  constraints.seal_universals();
  return constraints;
}

}  // namespace

DeclarationCheck::DeclarationCheck(Traits& traits, Environment environment, RegionShapes& shapes,
                                   std::vector<std::string> lifetimes, std::size_t count)
    : diagnostics_(traits.items().diagnostics()),
      variant_(diagnostics_, traits.items().variant_context(*environment.owner, environment.variant)),
      lifetimes_(std::move(lifetimes)),
      constraints_(with_universals(1 + count)),
      relator_(traits, environment, shapes, constraints_, count) {
  expect(environment.owner->span, codes::kLifetimeBoundUnmet, "lifetime bound not satisfied");
}

void DeclarationCheck::expect(Span span, Code code, std::string message) {
  relator_.blame({Cause::Kind::Annotation, span});
  failures_.insert_or_assign(span, Failure{code, std::move(message)});
}

void DeclarationCheck::finish() {
  if (!constraints_.leaks().empty()) return report_leak(diagnostics_, constraints_.leaks()[0]);
  const Assumptions& assumptions = relator_.assumptions();
  if (const auto relations = assumptions.unproven_relations(); !relations.empty()) return report(relations[0]);
  if (const auto types = assumptions.unproven_types(); !types.empty()) {
    const Failure& failure = failures_.at(types[0].span);
    if (failure.code.id != codes::kStricterBound.id) return report_short_type(diagnostics_, types[0], lifetimes_);
    diagnostics_.error(failure.code, types[0].span, "{}", failure.message);
  }
}

void DeclarationCheck::report(const Constraint& relation) {
  const Failure& failure = failures_.at(relation.cause.span);
  const std::optional<std::string> longer = region_name(lifetimes_, relation.longer);
  const std::optional<std::string> shorter = region_name(lifetimes_, relation.shorter);
  diagnostics_.error(failure.code, relation.cause.span, "{}", failure.message)
      .caret(fmt::format("this requires that {} outlives {}", longer ? "`" + *longer + "`" : "an elided lifetime",
                         shorter ? "`" + *shorter + "`" : "another, which is elided"));
}

}  // namespace polyc::borrow
