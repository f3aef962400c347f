// Makes sure that a trait has at most one `impl` for a type, and a type at most one inherent member of a name.
#include <algorithm>
#include <cstdint>
#include <map>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "front/check/well_formed/checks.h"
#include "front/check/well_formed/codes.h"
#include "front/check/well_formed/param_set.h"
#include "front/syntax/items.h"

namespace polyc::well_formed {
namespace {

Type without_refs(Type type) {
  while (type->is(TypeKind::Ref)) type = type->pointee();
  return type;
}

bool is_local(Type type) { return type->is(TypeKind::Adt) && !type->def->is_library; }

/// The library's traits that a reference to a type of the program can't be given.
bool check_reference_impl(const ImplDef& impl, Type self, Items& items) {
  const auto is = [&](Lang trait) { return impl.trait == &items.lang_trait(trait); };
  if ((is(Lang::Send) || is(Lang::Sync)) && !is_local(self)) {
    items.diagnostics().error(codes::kAutoTraitOnForeignType, header_span(impl),
                              "`{}` can be implemented only for a struct or an enum", impl.trait->name);
    return false;
  }
  if (!is(Lang::Clone) || !self->is(TypeKind::Ref) || !self->is_mutable) return true;
  items.diagnostics().error(codes::kOverlappingImpls, header_span(impl),
                            "a mutable reference is unique, so it can't be `Clone`");
  return false;
}

bool check_orphan_rule(const ImplDef& impl, const TypeList& header, Items& items) {
  if (!impl.trait->is_library) return true;
  Diagnostics& diagnostics = items.diagnostics();
  for (const Type arg : header) {
    const Type type = without_refs(arg);
    if (is_local(type)) return check_reference_impl(impl, header[0], items);
    if (type->is(TypeKind::Param) && !type->def->as<ParamDef>()->is_const) {
      diagnostics
          .error(codes::kUncoveredParam, type->def->span, "the library's trait `{}` can't be implemented for any `{}`",
                 impl.trait->name, type->def->name)
          .note("a type of this program must come before any bare parameter, among `Self` and the trait's arguments");
      return false;
    }
  }
  diagnostics
      .error(codes::kOrphanImpl, header_span(impl), "neither the trait `{}` nor the type `{}` belongs to this program",
             impl.trait->name, to_string(header[0]->erased))
      .help("define a trait of your own, or wrap the type in a struct");
  return false;
}

void check_safety(const ImplDef& impl, Diagnostics& diagnostics) {
  const bool needs_unsafe = impl.trait != nullptr && impl.trait->item->as<ast::Trait>()->is_unsafe;
  if (impl.item->as<ast::Impl>()->is_unsafe == needs_unsafe) return;
  if (needs_unsafe) {
    diagnostics
        .error(codes::kMissingUnsafeImpl, header_span(impl), "the trait `{}` is unsafe, so it needs an `unsafe impl`",
               impl.trait->name)
        .note("with `unsafe`, the `impl` promises what the compiler can't check");
  } else {
    diagnostics.error(codes::kNeedlessUnsafeImpl, header_span(impl),
                      "only an `impl` of an `unsafe trait` can be `unsafe`");
  }
}

bool check_inherent_owner(const ImplDef& impl, Type self, Diagnostics& diagnostics) {
  if (is_local(self)) return true;
  diagnostics
      .error(codes::kForeignInherentImpl, header_span(impl),
             "an inherent `impl` is for a struct or enum of this program, not for `{}`", to_string(self->erased))
      .help("define a trait, and implement that");
  return false;
}

/// Only an associated type could let an undetermined lifetime out, so as in Rust the others may stay.
bool is_in_associated_type(const ImplDef& impl, Region region, Items& items) {
  return std::ranges::any_of(impl.members, [&](const Def* member) {
    return member->kind == DefKind::Alias && declare::mentions(items.type_of(*member), region);
  });
}

bool check_params_are_constrained(const ImplDef& impl, const TypeList& header, Items& items) {
  ParamSet known(impl);
  for (const Type type : header) known.add(type, declare::Occurring::Constraining);
  if (impl.trait != nullptr) known.add(items.trait_of(impl).regions);
  known.add_determined(items.predicates(impl), impl.trait != nullptr ? &items.trait_of(impl) : nullptr);
  bool is_valid = true;
  for (const auto& [param, region] : known.missing()) {
    if (region && !is_in_associated_type(impl, *region, items)) continue;
    items.diagnostics().error(codes::kUnconstrainedParam, param->name.span,
                              "`{}` is not determined by the `impl`'s trait or type", param->name.text);
    is_valid = false;
  }
  return is_valid;
}

/// Types with different heads can't be equal. Zero is the head of what could be any type.
std::uint64_t head_of(Type type) {
  if (type->is(TypeKind::Param) || type->is(TypeKind::Projection)) return 0;
  constexpr unsigned kKindBits = 8;
  const std::uint64_t def = type->is(TypeKind::Adt) ? type->def->id : 0;
  return (def << kKindBits) | static_cast<std::uint64_t>(type->kind);
}

/// Holds the `impl`s seen so far, so that each is compared only with those that could clash with it.
class Rivals {
 public:
  /// Adds `impl`, and gives an earlier one that overlaps it.
  const ImplDef* add(const ImplDef& impl, bool is_checked, Traits& traits) {
    const std::uint64_t head = head_of(traits.items().type_of(impl));
    const ImplDef* rival = nullptr;
    if (is_checked && head == 0) {
      for (auto group = by_head_.begin(); group != by_head_.end() && rival == nullptr; ++group) {
        rival = find(group->second, impl, traits);
      }
    } else if (is_checked) {
      rival = find(by_head_[head], impl, traits);
      if (rival == nullptr) rival = find(by_head_[0], impl, traits);
    }
    by_head_[head].push_back(&impl);
    return rival;
  }

 private:
  static const ImplDef* find(const std::vector<const ImplDef*>& group, const ImplDef& impl, Traits& traits) {
    const auto found = std::ranges::find_if(group, [&](const ImplDef* other) { return traits.overlap(*other, impl); });
    return found != group.end() ? *found : nullptr;
  }

  std::map<std::uint64_t, std::vector<const ImplDef*>> by_head_;
};

void report_overlap(const ImplDef& impl, const ImplDef& rival, Items& items) {
  Diagnostic& error = items.diagnostics().error(
      codes::kOverlappingImpls, header_span(impl), "conflicting implementations of the trait `{}` for `{}`",
      to_string(items.trait_of(impl)), to_string(items.type_of(impl)->erased));
  if (rival.is_library) {
    error.note(fmt::format("the library has `impl {} for {}`", to_string(items.trait_of(rival)),
                           to_string(items.type_of(rival)->erased)));
  } else {
    error.label(header_span(rival), "the other implementation");
  }
}

}  // namespace

Span header_span(const ImplDef& impl) { return impl.item != nullptr ? impl.item->span.to(impl.span) : impl.span; }

Span self_span(const ImplDef& impl, Items& items) {
  const Type self = items.type_of(impl);
  if (!impl.is_derived || !self->is(TypeKind::Adt)) return impl.span;
  const AdtDef* set = self->def->as<AdtDef>()->set;
  return set != nullptr ? set->span : self->def->span;
}

bool check_impl_header(const ImplDef& impl, Items& items) {
  if (impl.is_derived) return true;
  if (impl.trait == nullptr && impl.item->as<ast::Impl>()->trait) return false;
  check_safety(impl, items.diagnostics());
  const TypeList header = items.header_types(impl);
  if (std::ranges::any_of(header, &TypeNode::has_error)) return false;
  const bool is_owned =
      impl.is_library || (impl.trait != nullptr ? check_orphan_rule(impl, header, items)
                                                : check_inherent_owner(impl, header[0], items.diagnostics()));
  return is_owned && check_params_are_constrained(impl, header, items);
}

void check_overlap(std::span<const ImplDef* const> impls, Traits& traits) {
  Items& items = traits.items();
  const std::unordered_set<const ImplDef*> checked(impls.begin(), impls.end());
  std::unordered_set<const TraitDef*> seen;
  std::map<std::string_view, Rivals> inherent;
  for (const ImplDef* impl : impls) {
    if (impl->trait == nullptr) {
      for (const Def* member : impl->members) {
        const ImplDef* rival = inherent[member->name].add(*impl, true, traits);
        if (rival == nullptr || rival == impl) continue;
        items.diagnostics()
            .error(codes::kDuplicateInherentMember, rival->find_member(member->name)->span,
                   "the name `{}` is defined more than once for `{}`", member->name, impl->name)
            .label(member->span, "the other definition");
      }
    } else if (seen.insert(impl->trait).second) {
      Rivals rivals;
      for (const ImplDef* each : items.impls_of(*impl->trait)) {
        const bool is_checked = checked.contains(each);
        if (!is_checked && !each->is_library) continue;
        if (const ImplDef* rival = rivals.add(*each, is_checked, traits)) report_overlap(*each, *rival, items);
      }
    }
  }
}

}  // namespace polyc::well_formed
