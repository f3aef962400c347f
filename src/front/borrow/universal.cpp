#include "front/borrow/universal.h"

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "front/borrow/codes.h"
#include "front/borrow/region_errors.h"

namespace polyc::borrow {
namespace {

class UniversalReporter {
 public:
  UniversalReporter(const Subject& subject, const Typing& typing) : subject_(subject), typing_(typing) {}

  void report(const Constraint& relation) const {
    if (relation.shorter == kStaticRegion && relation.cause.kind == Cause::Kind::Argument &&
        param_with(relation.longer)) {
      report_escape(relation);
    } else if (!report_missing_lifetime(relation, relation.longer, relation.shorter) &&
               !report_missing_lifetime(relation, relation.shorter, relation.longer)) {
      report_too_short(relation);
    }
  }

 private:
  std::optional<std::string> name_of(RegionId region) const {
    return region_name(subject_.environment.owner->generics.lifetimes, region);
  }

  std::optional<ir::LocalId> param_with(RegionId region) const {
    for (ir::LocalId id = 1; subject_.is_param(id); ++id) {
      if (contains(typing_.locals[id].regions, region)) return id;
    }
    return std::nullopt;
  }

  std::string param_name(ir::LocalId id) const {
    const std::string& name = subject_.local(id).name;
    return name.empty() ? fmt::format("parameter {}", id) : fmt::format("`{}`", name);
  }

  std::string describe_region(RegionId region) const {
    if (const auto name = name_of(region)) return fmt::format("`{}`", *name);
    const auto param = param_with(region);
    return param ? "the lifetime in " + param_name(*param) : "an elided lifetime";
  }

  void report_escape(const Constraint& relation) const {
    const ir::LocalId param = param_with(relation.longer).value_or(0);
    subject_.diagnostics()
        .error(codes::kBorrowEscapes, relation.cause.span, "borrowed data escapes outside of function")
        .caret(fmt::format("this call requires that what {} refers to lives for `'static`", param_name(param)))
        .label(subject_.local(param).span, "this reference is only valid in the function's body");
  }

  /// Where writing the `named` lifetime for the `elided` one would be the cure.
  bool report_missing_lifetime(const Constraint& relation, RegionId elided, RegionId named) const {
    const auto name = name_of(named);
    const auto param = param_with(elided);
    if (!name || named == kStaticRegion || name_of(elided) || !param) return false;
    if (subject_.local(*param).name == "self" || contains(typing_.locals[0].regions, elided)) return false;
    const Def* parent = subject_.environment.owner->parent;
    if (parent != nullptr && parent->kind == DefKind::Impl && parent->as<ImplDef>()->trait != nullptr) return false;
    subject_.diagnostics()
        .error(codes::kExplicitLifetimeRequired, relation.cause.span, "explicit lifetime required in the type of {}",
               param_name(*param))
        .caret(fmt::format("lifetime `{}` required", *name))
        .label(subject_.local(*param).span, fmt::format("add the lifetime `{}` to this parameter's type", *name));
    return true;
  }

  void report_too_short(const Constraint& relation) const {
    const bool is_return = relation.cause.kind == Cause::Kind::Return;
    Diagnostic& diagnostic =
        subject_.diagnostics()
            .error(codes::kLifetimeTooShort, relation.cause.span, "lifetime may not live long enough")
            .caret(fmt::format("{} requires that {} outlives {}", is_return ? "returning this value" : "this",
                               describe_region(relation.longer), describe_region(relation.shorter)));
    const auto longer = name_of(relation.longer);
    const auto shorter = name_of(relation.shorter);
    if (longer && shorter) {
      diagnostic.help(fmt::format("add the bound `{}: {}`", *longer, *shorter));
    } else if (relation.shorter != kStaticRegion) {
      diagnostic.help("name a lifetime, as in `<'a>`, and give it to both");
    }
  }

  const Subject& subject_;
  const Typing& typing_;
};

}  // namespace

void check_universal_regions(const Subject& subject, const Typing& typing, const Assumptions& assumptions) {
  // What has no place comes from the signature alone, whose own check has reported it.
  std::set<Span> blamed = {Span{}};
  for (const Leak& leak : typing.constraints.leaks()) {
    if (blamed.insert(leak.span).second) report_leak(subject.diagnostics(), leak);
  }
  const UniversalReporter reporter(subject, typing);
  for (const Constraint& relation : assumptions.unproven_relations()) {
    if (blamed.insert(relation.cause.span).second) reporter.report(relation);
  }
  std::set<std::pair<std::uint32_t, RegionId>> missing_bounds;
  for (const TypeRequirement& unproven : assumptions.unproven_types()) {
    if (!missing_bounds.emplace(unproven.type.type->id, unproven.region).second) continue;
    if (!blamed.insert(unproven.span).second) continue;
    report_short_type(subject.diagnostics(), unproven, subject.environment.owner->generics.lifetimes);
  }
}

}  // namespace polyc::borrow
