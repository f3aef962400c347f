// The lifetimes of what is written outside bodies.
#include <algorithm>
#include <iterator>
#include <utility>

#include "base/model/members.h"
#include "front/borrow/borrow.h"
#include "front/borrow/codes.h"
#include "front/borrow/declaration_check.h"
#include "front/borrow/elaborate.h"
#include "front/borrow/impl_members.h"
#include "front/declare/definitions.h"
#include "front/declare/lifetimes.h"
#include "front/declare/substitute.h"
#include "front/syntax/items.h"

namespace polyc::borrow {
namespace {

bool lies_in(Span inner, Span outer) {
  return inner.file == outer.file && inner.begin >= outer.begin && inner.end <= outer.end;
}

/// The member of a trait that `def` implements, if it does.
const Def* implemented_by(const Def& def) {
  const auto* impl = declare::is_member(def) ? def.parent->as<ImplDef>() : nullptr;
  return impl != nullptr && impl->trait != nullptr ? find_like(impl->trait->members, def) : nullptr;
}

class ItemCheck {
 public:
  ItemCheck(Traits& traits, RegionShapes& shapes, const Def& def, VariantIndex variant)
      : items_(traits.items()),
        def_(def),
        variant_(variant),
        check_(traits, {&def, variant}, shapes, def.generics.lifetimes, lifetime_count(items_, def, variant)),
        relator_(check_.relator()) {}

  void run() {
    if (def_.item != nullptr && has_ambiguous_bounds()) return;
    relator_.assume_owner();
    if (def_.item != nullptr) check_bounds(items_.predicates(def_, variant_));
    if (const auto* function = def_.as<FnDef>()) {
      check_signature(*function);
    } else if (const auto* adt = def_.as<AdtDef>()) {
      for_each_field(*adt, [&](Type field, Span span) { check_type(field, span); });
    } else if (const auto* impl = def_.as<ImplDef>()) {
      check_impl(*impl);
    } else if (def_.kind == DefKind::Const) {
      check_constant();
    } else if (def_.kind == DefKind::Alias && def_.parent->kind == DefKind::Impl) {
      check_associated_type();
    } else {
      check_bounds(items_.promises(def_));
    }
    check_.finish();
  }

 private:
  template <typename Visit>
  void for_each_field(const AdtDef& adt, const Visit& visit) {
    for (const CaseDef* each : adt.cases) {
      const TypeList& fields = items_.field_types(*each);
      for (std::size_t index = 0; index < fields.size(); ++index) visit(fields[index], each->fields[index].span);
    }
  }

  bool is_own(Span bound) const { return bound != def_.span && lies_in(bound, def_.item->span); }

  /// Types are inferred without their lifetimes, so nothing could choose between two such bounds.
  bool has_ambiguous_bounds() {
    const std::vector<Bound> all = elaborated(items_, items_.predicates(def_, variant_)).bounds;
    std::vector<Bound> needed = all;
    if (def_.kind == DefKind::Trait) std::ranges::copy(items_.promises(def_).bounds, std::back_inserter(needed));
    for (const Bound& bound : needed) {
      const TraitRef& own = bound.trait;
      const auto is_rival = [&](const Bound& other) {
        return other.trait.trait == own.trait && other.trait != own && (is_own(bound.span) || is_own(other.span)) &&
               std::ranges::equal(other.trait.args, own.args, {}, &TypeNode::erased, &TypeNode::erased);
      };
      if (own.trait == &items_.lang_trait(Lang::Sized) || declare::is_global(bound) ||
          declare::binder_size(bound) != 0 || std::ranges::none_of(all, is_rival)) {
        continue;
      }
      items_.diagnostics()
          .error(codes::kAmbiguousBounds, is_own(bound.span) ? bound.span : def_.span,
                 "two bounds `{}: {}` differ only in their lifetimes", to_string(bound.trait.self()),
                 to_string(bound.trait))
          .help("write one bound, with `for<'a>`");
      return true;
    }
    return false;
  }

  void check_type(Type type, Span span) {
    // As in Rust, a type under `for<…>` is checked where a lifetime is chosen.
    if (declare::binder_size(type) != 0) return;
    if (type->is(TypeKind::Ref)) {
      check_.expect(span, codes::kReferenceOutlivesData, "a reference has a longer lifetime than its data");
    } else {
      check_.expect(span, codes::kLifetimeBoundUnmet, "lifetime bound not satisfied");
    }
    relator_.require_well_formed(type, relator_.identity());
  }

  /// The `where` clauses of a trait, but for those that depend on a lifetime that is yet to be chosen.
  void require_clauses(const TraitRef& trait) {
    const declare::Substitution substitute{items_.types(), trait.args, trait.regions};
    const auto require = [&](const auto& clause) {
      const auto needed = substitute(clause);
      const bool is_open = declare::binder_size(trait) != 0 && declare::binder_size(needed) != 0;
      if (!is_open && clause.span != trait.trait->span) relator_.require(needed, relator_.identity());
    };
    std::ranges::for_each(items_.predicates(*trait.trait).bounds, require);
    std::ranges::for_each(items_.predicates(*trait.trait).outlives, require);
  }

  void check_bounds(const Predicates& predicates) {
    for (const Bound& bound : predicates.bounds) {
      if (!is_own(bound.span)) continue;
      for (const Type arg : bound.trait.args) check_type(arg, bound.span);
      for (const ProjectionBound& each : bound.projections) check_type(each.type, bound.span);
      check_.expect(bound.span, codes::kLifetimeBoundUnmet, "lifetime bound not satisfied");
      require_clauses(bound.trait);
    }
    for (const Outlives& bound : predicates.outlives) {
      if (is_own(bound.span) && bound.type != nullptr) check_type(bound.type, bound.span);
    }
  }

  void check_signature(const FnDef& function) {
    const Signature& signature = items_.signature(function, variant_);
    const ast::Function& syntax = *function.syntax;
    for (std::size_t i = 0; i < syntax.params.size(); ++i) check_type(signature.params[i], syntax.params[i].type->span);
    if (syntax.result != nullptr) check_type(signature.result, syntax.result->span);
    if (!function.has_self || !declare::is_member(function) || function.parent->kind != DefKind::Impl) return;

    const Type self = items_.type_of(*function.parent);
    const Type receiver = signature.params[0];
    const Type written =
        receiver->erased != self->erased && receiver->is(TypeKind::Ref) ? receiver->pointee() : receiver;
    check_.expect(syntax.params[0].type->span, codes::kReceiverLifetimes, "`self` must have the lifetimes of `Self`");
    relator_.equate(relator_.instantiate(written, relator_.identity()).regions,
                    relator_.instantiate(self, relator_.identity()).regions);
  }

  /// Something of the trait that `impl` implements, in terms of the `impl`.
  template <typename Declared>
  Declared seen_from(const Def& impl, const Declared& declared) {
    const TraitRef& trait = items_.trait_of(*impl.as<ImplDef>());
    return declare::Substitution{items_.types(), trait.args, trait.regions}(declared);
  }

  void require_promises(const Def& impl, const Predicates& promised) {
    for (const Bound& bound : promised.bounds) relator_.require(seen_from(impl, bound), relator_.identity());
    for (const Outlives& bound : promised.outlives) relator_.require(seen_from(impl, bound), relator_.identity());
  }

  void check_impl(const ImplDef& impl) {
    const Span span = impl.is_derived ? impl.span : impl.item->as<ast::Impl>()->self_type->span;
    for (const Type type : items_.header_types(impl)) check_type(type, span);
    if (impl.trait == nullptr) return;
    check_.expect(span, codes::kLifetimeBoundUnmet,
                  fmt::format("this `impl` doesn't meet a lifetime bound of `{}`", impl.trait->name));
    require_clauses(items_.trait_of(impl));
    require_promises(impl, items_.promises(*impl.trait));
    check_fields(impl);
  }

  /// A derive, or `Copy`, needs the trait of each field, which may have it only for some lifetimes.
  void check_fields(const ImplDef& impl) {
    const TraitRef& trait = items_.trait_of(impl);
    const Type self = trait.self();
    const bool is_copy = impl.trait == &items_.lang_trait(Lang::Copy);
    if ((!is_copy && !impl.is_derived) || !self->is(TypeKind::Adt) || trait.args.back() != self) return;
    const auto& adt = *self->def->as<AdtDef>();
    if (adt.is_enum && impl.trait == &items_.lang_trait(Lang::Default)) return;
    for_each_field(adt, [&](Type field, Span span) {
      if (!impl.is_derived) span = impl.item->as<ast::Impl>()->self_type->span;
      check_.expect(span, is_copy ? codes::kFieldNotCopy : codes::kLifetimeBoundUnmet,
                    fmt::format("a field of `{}` isn't `{}` for every lifetime", adt.name, impl.trait->name));
      field = declare::Substitution{items_.types(), self->args, self->regions}(field);
      relator_.require(Bound{{impl.trait, TypeList(trait.args.size(), field)}}, relator_.identity());
    });
  }

  void check_constant() {
    const Type type = items_.type_of(def_);
    if (const ast::Type* written = def_.item->as<ast::Const>()->type) check_type(type, written->span);
    const Def* declared = implemented_by(def_);
    if (declared == nullptr) return;
    check_.expect(def_.span, codes::kMemberMismatch,
                  fmt::format("`{}` doesn't match the trait `{}`: its lifetimes are too short", def_.name,
                              declared->parent->name));
    const Typed expected =
        relator_.instantiate(seen_from(*def_.parent, items_.type_of(*declared)), relator_.identity());
    relator_.flow(relator_.instantiate(type, relator_.identity()), expected);
  }

  void check_associated_type() {
    const Span span = def_.item->as<ast::Alias>()->type->span;
    check_type(items_.type_of(def_), span);
    const Def* declared = implemented_by(def_);
    if (declared == nullptr) return;
    check_.expect(def_.span, codes::kAssociatedTypeTooShort,
                  fmt::format("`{}` doesn't meet a lifetime bound that the trait `{}` puts on it", def_.name,
                              declared->parent->name));
    require_promises(*def_.parent, items_.promises(*declared));
  }

  Items& items_;
  const Def& def_;
  VariantIndex variant_;
  DeclarationCheck check_;
  Relator& relator_;
};

bool has_lifetimes_to_check(const Def& def) {
  if (const auto* impl = def.as<ImplDef>(); impl != nullptr && impl->is_derived) {
    return !impl->generics.lifetimes.empty() || !impl->generics.params.empty();
  }
  // As in Rust, a free alias is checked where it is used.
  return def.item != nullptr && def.kind != DefKind::Module && (def.kind != DefKind::Alias || declare::is_member(def));
}

}  // namespace
}  // namespace polyc::borrow

namespace polyc {

std::unordered_set<const Def*> check_declared_lifetimes(Traits& traits, bool library_too) {
  Items& items = traits.items();
  std::vector<Diagnostic> errors = items.diagnostics().merged();
  std::erase_if(errors, [](const Diagnostic& raised) { return raised.severity != Severity::Error; });
  borrow::RegionShapes shapes(items);
  std::unordered_set<const Def*> ill_formed;
  for (const Def* def : items.defs()) {
    if ((def->is_library && !library_too) || !borrow::has_lifetimes_to_check(*def)) continue;
    const Span whole = def->item != nullptr ? def->item->span : def->span;
    if (std::ranges::any_of(errors, [&](const Diagnostic& error) { return borrow::lies_in(error.span, whole); })) {
      continue;
    }
    const auto* function = def->as<FnDef>();
    for (VariantIndex variant = 0; variant < (function != nullptr ? function->body_count() : 1); ++variant) {
      const std::size_t errors_before = items.diagnostics().error_count();
      borrow::ItemCheck(traits, shapes, *def, variant).run();
      const Def* declared = function != nullptr ? borrow::implemented_by(*def) : nullptr;
      if (items.diagnostics().error_count() != errors_before) {
        ill_formed.insert(def);
      } else if (declared != nullptr) {
        borrow::compare_functions(traits, shapes, *function, *declared->as<FnDef>(), variant);
      }
    }
  }
  return ill_formed;
}

}  // namespace polyc
