#include "front/declare/items.h"

#include <utility>

#include "base/support/internal_error.h"
#include "front/declare/codes.h"
#include "front/declare/collector.h"
#include "front/declare/derive.h"
#include "front/declare/kernels.h"
#include "front/declare/queries.h"
#include "front/declare/type_lowering.h"
#include "front/declare/value_paths.h"

namespace polyc {
namespace {

using declare::Namespace;

template <typename Map, typename Key>
std::span<const typename Map::mapped_type::value_type> list_at(const Map& map, const Key& key) {
  const auto found = map.find(key);
  if (found == map.end()) return {};
  return found->second;
}

}  // namespace

struct Items::State : declare::Queries {
  using Queries::Queries;

  void finish(const declare::Collector::Crate& crate) {
    names.resolve_imports();
    for (declare::DeclaredImpl* impl : crate.impls) register_impl(*impl);
    for (const AdtDef* adt : crate.adts) declare::derive_impls(*adt, *this);
  }

  /// An `impl` of an unknown trait counts as inherent, so that calls of its methods raise no further error.
  void register_impl(declare::DeclaredImpl& impl) {
    if (const auto& path = impl.item->as<ast::Impl>()->trait) {
      impl.trait = paths.resolve_trait(*path, path->segments.size(), declare::context_of(impl));
      if (!impl.is_library && impl.trait != nullptr) refuse_reserved(impl, path->span);
    }
    if (impl.trait != nullptr) {
      definitions.impls[impl.trait].push_back(&impl);
      if (impl.own_scope != nullptr) impl.own_scope->implemented_trait = impl.trait;
      return;
    }
    for (const Def* member : impl.members) definitions.inherent_members[member->name].push_back(member);
  }

  void refuse_reserved(declare::DeclaredImpl& impl, Span span) {
    const auto is = [&](Lang item) { return names.lang_item(item) == impl.trait; };
    if (is(Lang::Fn) || is(Lang::FnMut) || is(Lang::FnOnce) || is(Lang::Sized)) {
      diagnostics.error(declare::codes::kManualFnImpl, span, "only the compiler implements `{}`", impl.trait->name);
      impl.trait = nullptr;
    } else if (is(Lang::Debug) || is(Lang::Display)) {
      diagnostics.error(declare::codes::kRefused, span, "Poly doesn't support a hand-written `{}`", impl.trait->name)
          .help("use `#[derive(Debug)]`, and print with `{:?}`");
      drop_members(impl);
    }
  }

  /// Leaves unchecked the members of a refused `impl`, which could only raise more errors.
  void drop_members(ImplDef& impl) {
    for (const Def* member : impl.members) definitions.broken_members.insert(member->name);
    std::erase_if(definitions.items, [&](const Def* def) { return def->parent == &impl; });
    impl.members.clear();
  }

  const Def& lang_item(Lang item) {
    const Def* def = names.lang_item(item);
    ensure(def != nullptr, "the library lacks an item that the compiler refers to");
    return *def;
  }

  std::optional<std::vector<KernelDecl>> kernels;
};

Items::Items(const ast::Program& program, bool with_tests, Types& types, Diagnostics& diagnostics,
             ConstEvaluator& evaluator, Survey* survey)
    : state_(std::make_unique<State>(program, types, diagnostics, evaluator)) {
  state_->names.survey = survey;
  declare::Collector collector(program, with_tests, state_->definitions, types, diagnostics);
  const declare::Collector::Crate library = collector.collect(*program.library, true);
  state_->definitions.library = library.root;
  state_->finish(library);
  declare::derive_tuple_impls(*state_);
  state_->finish(collector.collect(*program.root, false));
}

Items::~Items() = default;

Types& Items::types() const { return state_->types; }
Diagnostics& Items::diagnostics() const { return state_->diagnostics; }
ConstEvaluator& Items::evaluator() const { return state_->evaluator; }
Survey* Items::survey() const { return state_->names.survey; }

std::span<const Def* const> Items::defs() const { return state_->definitions.items; }

const std::vector<KernelDecl>& Items::kernels() {
  if (state_->kernels) return *state_->kernels;
  std::vector<KernelDecl> kernels;
  for (const FnDef* function : state_->definitions.kernels) {
    if (auto kernel = declare::declare_kernel(*function, *state_)) kernels.push_back(std::move(*kernel));
  }
  return state_->kernels.emplace(std::move(kernels));
}

const std::vector<TestDecl>& Items::tests() const { return state_->definitions.tests; }
const TraitDef& Items::lang_trait(Lang item) const { return *state_->lang_item(item).as<TraitDef>(); }
const AdtDef& Items::lang_adt(Lang item) const { return *state_->lang_item(item).as<AdtDef>(); }

const Signature& Items::signature(const FnDef& function, VariantIndex variant) {
  return state_->signature(function, variant);
}

const Predicates& Items::predicates(const Def& def, VariantIndex variant) { return state_->predicates(def, variant); }
const std::vector<Bound>& Items::supertraits(const TraitDef& trait) { return promises(trait).bounds; }
const std::vector<Bound>& Items::alias_bounds(const AliasDef& alias) { return promises(alias).bounds; }

const Predicates& Items::promises(const Def& trait_or_alias) {
  const auto* trait = trait_or_alias.as<TraitDef>();
  return trait != nullptr ? state_->supertraits(*trait) : state_->alias_bounds(*trait_or_alias.as<AliasDef>());
}

OwnLifetimes Items::own_lifetimes(const FnDef& function) { return state_->own_lifetimes(function); }

TypeList Items::header_types(const ImplDef& impl) {
  return impl.trait != nullptr ? trait_of(impl).args : TypeList{type_of(impl)};
}

Type Items::type_of(const Def& def) { return state_->type_of(def); }
const TraitRef& Items::trait_of(const ImplDef& impl) { return state_->trait_of(impl); }
const TypeList& Items::field_types(const CaseDef& of) { return state_->field_types(of); }
Type Items::default_of(const ParamDef& param) { return state_->default_of(param); }
Type Items::tag_type(const AdtDef& enumeration) { return state_->tag_type(enumeration); }
std::uint64_t Items::discriminant(const CaseDef& of) {
  return of.adt->is_enum ? truncate(discriminant_value(of), tag_type(*of.adt)) : 0;
}

std::uint64_t Items::discriminant_value(const CaseDef& of) { return state_->discriminant_value(of); }

std::optional<VariantContext> Items::variant_context(const Def& owner, VariantIndex variant) {
  return state_->variant_context(owner, variant);
}

std::vector<WrittenType> Items::written_types(const Def& def, VariantIndex variant) {
  return state_->written_types(def, variant);
}

std::span<const ImplDef* const> Items::impls_of(const TraitDef& trait) const {
  return list_at(state_->definitions.impls, &trait);
}

std::span<const Def* const> Items::inherent_members(std::string_view name) const {
  return list_at(state_->definitions.inherent_members, name);
}

std::span<const Def* const> Items::trait_members(std::string_view name) const {
  return list_at(state_->definitions.trait_members, name);
}

bool Items::is_broken_member(std::string_view name) const { return state_->definitions.broken_members.contains(name); }

bool Items::is_trait_in_scope(const TraitDef& trait, const Scope& scope) const {
  return state_->names.is_trait_in_scope(trait, scope);
}

bool Items::is_visible(const Scope* visible_in, const Scope& from) const {
  return declare::is_visible(visible_in, from);
}

const Scope* Items::block_scope(const Def& owner, NodeId block) const {
  const auto& scopes = state_->definitions.block_scopes;
  const auto found = scopes.find({declare::enclosing_item(owner).id, block});
  return found != scopes.end() ? found->second : nullptr;
}

bool Items::declares_value(const Scope& block, std::string_view name) const {
  return state_->names.find_in(block, name, Namespace::Values).has_value();
}

const Def* Items::find_value(std::string_view name, const NameContext& context) const {
  const auto entry = state_->names.find_around(*context.scope, name, Namespace::Values);
  return entry ? entry->def : nullptr;
}

bool Items::is_const_generic(const ast::Name& name, const NameContext& context) const {
  const auto generic = state_->paths.find_generic(name, Namespace::Values, context);
  return generic && !generic->is_of_outer_item;
}

Type Items::lower_type(const ast::Type& type, const NameContext& context) {
  return declare::TypeLowering(*state_, context).lower(type);
}

Type Items::lower_const_arg(const ast::Expr& value, Type expected, const NameContext& context) {
  return declare::TypeLowering(*state_, context).lower_const(value, expected);
}

ValuePath Items::resolve_value(const ast::Path& path, const NameContext& context,
                               const std::function<std::vector<std::string>()>& locals) {
  return declare::resolve_value(path, context, locals, *state_);
}

ValuePath Items::resolve_struct(const ast::Path& path, const NameContext& context) {
  return declare::resolve_struct(path, context, *state_);
}

Annotation Items::lower_member_args(const Def& def, TypeList parent_args, const ast::PathSegment& segment,
                                    const NameContext& context, bool is_method_call) {
  declare::TypeLowering lowering(*state_, context);
  lowering.reject_bindings(segment);
  if (is_method_call) lowering.tolerate_late_bound_args();
  declare::LoweredArgs lowered = lowering.lower_args(def, std::move(parent_args), segment, declare::Omitted::Inferred);
  return {.args = std::move(lowered.args), .regions = std::move(lowered.regions)};
}

ClosureDef& Items::add_closure(const Def& owner, VariantIndex variant, const ast::Expr& expr) {
  auto& closure = state_->definitions.make<ClosureDef>({"closure", expr.span}, &owner);
  closure.generics = declare::inherited_generics(owner);
  closure.expr = &expr;
  closure.variant = variant;
  return closure;
}

}  // namespace polyc
