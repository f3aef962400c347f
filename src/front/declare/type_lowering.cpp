#include "front/declare/type_lowering.h"

#include <algorithm>
#include <string>

#include "base/model/type_limits.h"
#include "front/declare/codes.h"
#include "front/declare/generics.h"
#include "front/declare/lifetimes.h"
#include "front/declare/privacy.h"
#include "front/declare/substitute.h"

namespace polyc::declare {

using Kind = Resolution::Kind;

namespace {

/// A function's body may use a `Self` that has lifetimes in a constant, as Rust allows in the length of `[x; N]`.
bool is_generic_in_constant(Type self, const Def* owner) {
  if (!is_in_unnamed_const(owner)) return false;
  const Def& item = enclosing_item(*owner);
  const ast::Expr* body = item.kind == DefKind::Fn ? item.as<FnDef>()->syntax->body : nullptr;
  if (item.kind == DefKind::Const || (body != nullptr && owner->span.begin >= body->span.begin)) return false;
  bool is_generic = false;
  for_each_region(self, Occurring::Any, [&](Region region) { is_generic |= region.kind == Region::Kind::Param; });
  return is_generic;
}

}  // namespace

TypeLowering::TypeLowering(Queries& queries, NameContext context)
    : queries_(queries), types_(queries.types), diagnostics_(queries.diagnostics), context_(std::move(context)) {
  // They are numbered, so that one which an alias repeats can be recognised.
  if (context_.infer) elision_ = {Elision::Kind::Fresh, {Region::Kind::Unknown, 1}};
}

Type TypeLowering::lower(const ast::Type& type) {
  const Type lowered = lower_form(type);
  if (has_too_many_parts(lowered)) {
    report_too_many_parts(diagnostics_, type.span);
    return types_.error();
  }
  if (!is_named(&type, "Self")) queries_.note_written(context_, {lowered, type.span});
  return lowered;
}

Type TypeLowering::lower_form(const ast::Type& type) {
  if (const auto* path = type.as<ast::PathType>()) return lower_path(path->path);
  if (const auto* ref = type.as<ast::RefType>()) {
    const Region region = lower_lifetime(ref->lifetime, {type.span.file, type.span.begin, type.span.begin + 1});
    return types_.intern(
        {.kind = TypeKind::Ref, .is_mutable = ref->is_mutable, .args = {lower(*ref->pointee)}, .regions = {region}});
  }
  if (const auto* tuple = type.as<ast::TupleType>()) {
    TypeList elements;
    for (const ast::Type* element : tuple->elements) elements.push_back(lower(*element));
    return types_.tuple(std::move(elements));
  }
  if (const auto* array = type.as<ast::ArrayType>()) {
    const Type element = lower(*array->element);
    return types_.array(element, lower_const(*array->length, types_.usize()));
  }
  if (const auto* slice = type.as<ast::SliceType>()) return types_.slice(lower(*slice->element));
  if (type.is<ast::NeverType>()) return types_.never();
  if (type.is<ast::InferType>()) return placeholder(type.span);
  if (type.is<ast::ImplType>()) return lower_impl_trait(type);
  return types_.error();
}

Type TypeLowering::placeholder(Span span) {
  if (context_.infer) return context_.infer(span);
  diagnostics_.error(codes::kPlaceholderInItem, span, "the placeholder `_` is not allowed in the signature of an item")
      .caret("nothing is inferred here");
  return types_.error();
}

Type TypeLowering::lower_impl_trait(const ast::Type& type) {
  if (context_.owner != nullptr) {
    for (const ParamDef* param : context_.owner->generics.params) {
      if (declared(*param).impl_type == &type) return param->type;
    }
  }
  diagnostics_.error(codes::kMisplacedImplTrait, type.span, "Poly allows `impl Trait` only in a parameter's type")
      .help("name the type, or wrap the value in a struct that implements the trait");
  return types_.error();
}

Type TypeLowering::lower_path(const ast::Path& path) {
  const std::size_t count = path.segments.size();
  if (path.self_type != nullptr) return lower_qualified(path, count);
  return lower_resolved(path, count, queries_.paths.resolve(path, count, PathRole::Type, context_), Omitted::Defaults);
}

Type TypeLowering::lower_resolved(const ast::Path& path, std::size_t count, const Resolution& start, Omitted omitted) {
  if (start.kind == Kind::Error) return types_.error();
  const ast::PathSegment& first = path.segments[start.last];
  if (start.item<TraitDef>() != nullptr && start.last + 1 < count) {
    const ast::Name& name = path.segments[start.last + 1].name;
    diagnostics_.error(codes::kUnqualifiedAssociatedType, first.name.span.to(name.span), "ambiguous associated type")
        .help(fmt::format("say whose it is: `<Type as {}>::{}`", first.name.text, name.text));
    return types_.error();
  }
  Type type = lower_start(start, first, omitted);
  for (std::size_t index = start.last + 1; index < count; ++index) {
    type = lower_associated(type, index == start.last + 1 ? &start : nullptr, path.segments[index - 1].name,
                            path.segments[index]);
  }
  return type;
}

Type TypeLowering::lower_qualified(const ast::Path& path, std::size_t count) {
  std::size_t next = path.trait_segments;
  Type type = nullptr;
  if (next != 0) {
    const std::optional<TraitRef> trait = lower_qualifier(path);
    if (!trait || next >= count) return types_.error();
    queries_.paths.reject_args(path.segments[next]);
    type = project(*trait, path.segments[next++].name);
  } else {
    type = lower(*path.self_type);
    const auto* inner = path.self_type->as<ast::PathType>();
    const ast::Name* name = inner != nullptr ? inner->path.bare_name() : nullptr;
    if (name != nullptr && next < count) {
      const Resolution start = queries_.paths.resolve(inner->path, 1, PathRole::Type, context_);
      type = lower_associated(type, &start, *name, path.segments[next++]);
    }
  }
  for (; next < count; ++next) type = lower_associated(type, nullptr, {"", path.span}, path.segments[next]);
  return type;
}

Type TypeLowering::lower_start(const Resolution& start, const ast::PathSegment& segment, Omitted omitted) {
  if (start.kind == Kind::Item) return lower_item(*start.def, segment, omitted);
  queries_.paths.reject_args(segment);
  switch (start.kind) {
    case Kind::Primitive: return start.type;
    case Kind::Param: return start.def->as<ParamDef>()->type;
    case Kind::SelfType: {
      const Type self = queries_.type_of(*start.def);
      if (!is_generic_in_constant(self, context_.owner)) return self;
      diagnostics_
          .error(codes::kGenericInConstant, segment.name.span,
                 "`Self` has lifetimes, so it can't be used in a constant expression")
          .help("write the type's name");
      return types_.error();
    }
    case Kind::VariantGeneric: return lower_variant_generic(*start.def->as<FnDef>(), start.index);
    case Kind::Repeated: return lower_repeated(start);
    default: return types_.error();
  }
}

Type TypeLowering::lower_item(const Def& def, const ast::PathSegment& segment, Omitted omitted) {
  const ast::Name& name = segment.name;
  if (def.kind == DefKind::Trait) {
    diagnostics_.error(codes::kTraitAsType, name.span, "expected a type, found the trait `{}`", name.text)
        .help(fmt::format("use a generic parameter with the bound `{0}`, or `impl {0}` in a parameter", name.text));
    return types_.error();
  }
  if (def.kind != DefKind::Adt && def.kind != DefKind::Alias) {
    diagnostics_.error(codes::kNotAType, name.span, "expected a type, found the {} `{}`", describe(def), name.text);
    return types_.error();
  }
  reject_bindings(segment);
  LoweredArgs lowered = lower_args(def, {}, segment, omitted);
  if (def.kind == DefKind::Alias) {
    const Type aliased = queries_.type_of(def);
    if (!check_type_privacy(aliased, *context_.scope, name.span, diagnostics_)) return types_.error();
    return Substitution{types_, lowered.args, lowered.regions}(aliased);
  }
  return make_named(types_, TypeKind::Adt, def, std::move(lowered.args), std::move(lowered.regions));
}

Type TypeLowering::lower_repeated(const Resolution& repeated) {
  const ast::Attribute& value = *repeated.value;
  if (const Type scalar = types_.scalar_named(value.text)) return scalar;
  const ast::Path path{.span = value.span, .segments = {{{value.text, value.span}}}};
  return TypeLowering(queries_, {repeated.def->scope}).lower_path(path);
}

Type TypeLowering::lower_variant_generic(const FnDef& function, std::size_t index) {
  const ast::Function& syntax = *function.syntax;
  const std::vector<ast::GenericArg>& args = syntax.variants[context_.variant].args;
  const ast::GenericParam& param = syntax.variant_generics[index];
  if (args.size() != syntax.variant_generics.size() || param.kind == ast::GenericParam::Kind::Lifetime) {
    return types_.error();
  }
  // The argument stands in the function's header, where nothing is inferred and no block hides a name.
  TypeLowering header(queries_, {function.scope, context_.owner, context_.variant});
  header.elision_ = elision_.kind != Elision::Kind::Forbidden ? elision_ : Elision{Elision::Kind::Fixed};
  const Type value = param.kind == ast::GenericParam::Kind::Const
                         ? header.lower_const_arg(args[index], header.lower_const_param_type(param))
                         : header.lower_type_arg(args[index]);
  if (elision_.kind != Elision::Kind::Forbidden) elision_ = header.elision_;
  seen_regions_.insert(seen_regions_.end(), header.seen_regions_.begin(), header.seen_regions_.end());
  return value;
}

Signature TypeLowering::lower_signature(std::span<const ast::Type* const> params, const ast::Type* result,
                                        bool has_self, Region first) {
  const Elision outer = std::exchange(elision_, {Elision::Kind::Fresh, first});
  const std::vector<Region> outer_seen = std::exchange(seen_regions_, {});
  Signature signature;
  Elision for_result{Elision::Kind::Ambiguous};
  std::size_t offers = 0;
  bool has_error = false;
  for (const ast::Type* param : params) {
    signature.params.push_back(lower(*param));
    has_error = has_error || signature.params.back()->has_error;
    const std::vector<Region> seen = std::exchange(seen_regions_, {});
    if (seen.empty() || (has_self && signature.params.size() == 1)) continue;
    const bool is_single = std::ranges::count(seen, seen[0]) == std::ssize(seen);
    for_result =
        ++offers == 1 && is_single ? Elision{Elision::Kind::Fixed, seen[0]} : Elision{Elision::Kind::Ambiguous};
  }
  if (has_self && params[0]->is<ast::RefType>() && !signature.params[0]->regions.empty()) {
    for_result = {Elision::Kind::Fixed, signature.params[0]->regions[0]};
  } else if (has_error && offers == 0) {
    for_result = {Elision::Kind::Fixed};
  }
  signature.region_count = elision_.region.index;
  elision_ = for_result;
  signature.result = result != nullptr ? lower(*result) : types_.unit();
  elision_ = outer;
  seen_regions_ = outer_seen;
  return signature;
}

Region TypeLowering::lower_lifetime(const ast::Name& lifetime, Span at) {
  const bool is_elided = lifetime.text.empty() || lifetime.text == "'_";
  const Region region =
      is_elided ? elided_lifetime(lifetime.text.empty() ? at : lifetime.span) : named_lifetime(lifetime);
  seen_regions_.push_back(region);
  return region;
}

Region TypeLowering::named_lifetime(const ast::Name& lifetime) {
  if (lifetime.text == "'static") return {Region::Kind::Static};
  if (const auto bound = std::ranges::find(binder_, lifetime.text); bound != binder_.end()) {
    return {Region::Kind::Bound, static_cast<std::uint32_t>(bound - binder_.begin())};
  }
  if (context_.owner != nullptr) {
    const std::vector<std::string>& declared = enclosing_item(*context_.owner).generics.lifetimes;
    if (const auto own = std::ranges::find(declared, lifetime.text); own != declared.end()) {
      if (is_in_unnamed_const(context_.owner)) {
        diagnostics_.error(codes::kGenericInConstant, lifetime.span,
                           "the lifetime `{}` can't be used in a constant expression", lifetime.text);
        return {};
      }
      return {Region::Kind::Param, static_cast<std::uint32_t>(own - declared.begin())};
    }
  }
  diagnostics_.error(codes::kUndeclaredLifetime, lifetime.span, "the lifetime `{}` is not declared", lifetime.text)
      .help(fmt::format("declare it among the item's generics: `<{}>`", lifetime.text));
  return {};
}

Region TypeLowering::elided_lifetime(Span at) {
  if (elision_.kind == Elision::Kind::Fixed) return elision_.region;
  if (elision_.kind == Elision::Kind::Fresh) {
    return {elision_.region.kind, elision_.region.index++};
  }
  Diagnostic& error =
      diagnostics_.error(codes::kMissingLifetime, at, "missing lifetime specifier").caret("a named lifetime is needed");
  if (elision_.kind == Elision::Kind::Ambiguous) {
    error.note("the result holds a reference, but the signature doesn't say which parameter it borrows from, if any");
    elision_ = {Elision::Kind::Fixed};
  }
  error.help("declare a lifetime such as `<'a>` and write it here, or write `'static`");
  return {};
}

}  // namespace polyc::declare
