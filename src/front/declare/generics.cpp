#include "front/declare/generics.h"

#include <algorithm>
#include <functional>
#include <string>
#include <unordered_set>

#include "front/declare/codes.h"

namespace polyc::declare {
namespace {

using TypeVisitor = std::function<void(const ast::Type&)>;

void visit_types(const ast::Type& type, const TypeVisitor& visit);

void visit_types(const ast::Path& path, const TypeVisitor& visit) {
  if (path.self_type != nullptr) visit_types(*path.self_type, visit);
  for (const ast::PathSegment& segment : path.segments) {
    // `Fn(…)` has lifetimes of its own, and admits no `impl Trait`.
    if (!segment.args || segment.args->is_parenthesized) continue;
    for (const ast::GenericArg& arg : segment.args->args) {
      if (arg.type != nullptr) visit_types(*arg.type, visit);
    }
    for (const ast::AssocBinding& binding : segment.args->bindings) visit_types(*binding.type, visit);
  }
}

/// Visits `type` and every type inside it.
void visit_types(const ast::Type& type, const TypeVisitor& visit) {
  visit(type);
  if (const auto* path = type.as<ast::PathType>()) visit_types(path->path, visit);
  if (const auto* ref = type.as<ast::RefType>()) visit_types(*ref->pointee, visit);
  if (const auto* array = type.as<ast::ArrayType>()) visit_types(*array->element, visit);
  if (const auto* slice = type.as<ast::SliceType>()) visit_types(*slice->element, visit);
  if (const auto* tuple = type.as<ast::TupleType>()) {
    for (const ast::Type* element : tuple->elements) visit_types(*element, visit);
  }
  if (const auto* opaque = type.as<ast::ImplType>()) {
    for (const ast::Bound& bound : opaque->bounds) visit_types(bound.trait, visit);
  }
}

std::uint32_t count_placeholders(const ast::Path& path) {
  std::uint32_t count = 0;
  for (const ast::PathSegment& segment : path.segments) {
    if (!segment.args) continue;
    count += static_cast<std::uint32_t>(std::ranges::count(segment.args->lifetimes, "'_", &ast::Name::text));
  }
  return count;
}

TypeVisitor elision_counter(std::uint32_t& count) {
  return [&count](const ast::Type& part) {
    if (const auto* path = part.as<ast::PathType>()) count += count_placeholders(path->path);
    const auto* ref = part.as<ast::RefType>();
    if (ref != nullptr && (ref->lifetime.text.empty() || ref->lifetime.text == "'_")) ++count;
  };
}

void report_duplicate(const ast::Name& name, Diagnostics& diagnostics) {
  diagnostics
      .error(codes::kDuplicateGeneric, name.span, "the name `{}` is already used for a generic parameter", name.text)
      .caret("already used");
}

class GenericsBuilder {
 public:
  GenericsBuilder(Def& def, Definitions& definitions, Types& types, Diagnostics& diagnostics)
      : def_(def), definitions_(definitions), types_(types), diagnostics_(diagnostics) {}

  void build() {
    if (is_member(def_)) def_.generics = inherited_generics(*def_.parent);
    if (def_.kind == DefKind::Trait) definitions_.add_param(def_, {"Self", def_.span}, types_).may_be_unsized = true;
    const ast::Generics* syntax = generics_syntax(def_);
    if (syntax == nullptr) return;
    for (const ast::GenericParam& param : syntax->params) {
      if (param.kind == ast::GenericParam::Kind::Lifetime) {
        add_lifetime(param.name);
      } else {
        add_param(param, *syntax);
      }
    }
    check_relaxed_bounds(*syntax);
    if (const auto* impl = def_.item->as<ast::Impl>()) add_header_lifetimes(*impl);
    if (const auto* function = def_.item->as<ast::Function>()) {
      check_variant_generics(*function);
      add_impl_trait_params(*function);
    }
  }

 private:
  bool is_taken(const ast::Name& name) const {
    return std::ranges::any_of(def_.generics.params, [&](const ParamDef* param) { return param->name == name.text; });
  }

  void add_lifetime(const ast::Name& name) {
    std::vector<std::string>& lifetimes = def_.generics.lifetimes;
    const std::span<const std::string> all = lifetimes;
    const std::size_t inherited = is_member(def_) ? def_.parent->generics.lifetimes.size() : 0;
    if (check_lifetime_name(name, all.first(inherited), all.subspan(inherited), diagnostics_) && has_params_) {
      diagnostics_.error(codes::kMalformedGenerics, name.span,
                         "lifetime parameters must come before type and const parameters");
    }
    lifetimes.push_back(name.text);
  }

  void add_param(const ast::GenericParam& syntax, const ast::Generics& all) {
    if (is_taken(syntax.name)) report_duplicate(syntax.name, diagnostics_);
    check_default(syntax);
    has_params_ = true;
    DeclaredParam& param = definitions_.add_param(def_, syntax.name, types_);
    param.syntax = &syntax;
    param.is_const = syntax.kind == ast::GenericParam::Kind::Const;
    param.may_be_unsized =
        has_relaxed_bound(syntax.bounds) || std::ranges::any_of(all.clauses, [&](const ast::WhereClause& clause) {
          return is_named(clause.type, syntax.name.text) && has_relaxed_bound(clause.bounds);
        });
  }

  void check_default(const ast::GenericParam& param) {
    const bool has_default = param.default_value.type != nullptr || param.default_value.value != nullptr;
    if (has_default && (def_.kind == DefKind::Fn || def_.kind == DefKind::Impl)) {
      diagnostics_.error(
          param.kind == ast::GenericParam::Kind::Type ? codes::kDefaultOnFunction : codes::kMalformedGenerics,
          param.name.span, "a generic parameter of a function or an `impl` can't have a default");
      return;
    }
    if (follows_default_ && !has_default) {
      diagnostics_.error(codes::kMalformedGenerics, param.name.span,
                         "`{}` needs a default, because it follows a parameter that has one", param.name.text);
    }
    follows_default_ = has_default;
  }

  /// `?Sized` takes away a bound that a declaration implies, so it stands only there, and once.
  void check_relaxed_bounds(const ast::Generics& generics) {
    std::unordered_set<std::string_view> relaxable;
    const auto relax = [&](std::string_view subject, std::span<const ast::Bound> bounds) {
      for (const ast::Bound& bound : bounds) {
        if (!bound.is_relaxed || relaxable.erase(subject) != 0) continue;
        diagnostics_.error(codes::kMalformedGenerics, bound.span,
                           "`?Sized` stands only once, on the item that declares the type parameter");
      }
    };
    const auto declare = [&](std::string_view name, std::span<const ast::Bound> bounds) {
      relaxable.insert(name);
      relax(name, bounds);
    };
    for (const ast::GenericParam& param : generics.params) declare(param.name.text, param.bounds);
    if (const auto* function = def_.item->as<ast::Function>()) {
      for (const ast::GenericParam& param : function->variant_generics) declare(param.name.text, param.bounds);
    }
    for (const ast::WhereClause& clause : generics.clauses) {
      const auto subject =
          std::ranges::find_if(relaxable, [&](std::string_view name) { return is_named(clause.type, name); });
      relax(subject != relaxable.end() ? *subject : "", clause.bounds);
    }
    if (const auto* trait = def_.item->as<ast::Trait>()) relax("", trait->supertraits);
    if (const auto* alias = def_.item->as<ast::Alias>()) declare(def_.name, alias->bounds);
  }

  void refuse_impl_trait(const ast::Type* inside, Code code, std::string_view place) {
    if (inside == nullptr) return;
    visit_types(*inside, [&](const ast::Type& type) {
      if (!type.is<ast::ImplType>()) return;
      diagnostics_.error(code, type.span, "`impl Trait` can't stand in {}", place)
          .help("declare a generic parameter for it");
    });
  }

  void add_header_lifetimes(const ast::Impl& impl) {
    std::uint32_t count = count_elided_lifetimes(*impl.self_type);
    if (impl.trait) {
      count += count_placeholders(*impl.trait);
      visit_types(*impl.trait, elision_counter(count));
    }
    def_.generics.lifetimes.insert(def_.generics.lifetimes.end(), count, "'_");
  }

  void check_variant_generics(const ast::Function& function) {
    std::unordered_set<std::string_view> seen;
    for (const ast::GenericParam& param : function.variant_generics) {
      if (is_taken(param.name) || !seen.insert(param.name.text).second) report_duplicate(param.name, diagnostics_);
      check_default(param);
      if (param.kind == ast::GenericParam::Kind::Lifetime) {
        diagnostics_.error(codes::kMalformedGenerics, param.name.span, "a variant generic is a type or a constant")
            .help("declare the lifetime after the function's name");
      }
    }
  }

  void add_impl_trait_params(const ast::Function& function) {
    const TypeVisitor add = [&](const ast::Type& type) {
      if (const auto* named = type.as<ast::PathType>(); named != nullptr && named->path.trait_segments != 0) {
        refuse_impl_trait(named->path.self_type, codes::kMisplacedImplTrait, "a qualified path");
      }
      const auto* opaque = type.as<ast::ImplType>();
      if (opaque == nullptr) return;
      std::string name = "impl";
      for (const ast::Bound& bound : opaque->bounds) {
        if (bound.trait.segments.empty() || bound.is_relaxed) continue;
        const ast::PathSegment& trait = bound.trait.segments.back();
        name += (name == "impl" ? " " : " + ") + trait.name.text;
        if (!trait.args || trait.args->is_parenthesized) continue;
        for (const ast::GenericArg& arg : trait.args->args)
          refuse_impl_trait(arg.type, codes::kNestedImplTrait, "the arguments of another");
      }
      DeclaredParam& param = definitions_.add_param(def_, {name, type.span}, types_);
      param.impl_type = &type;
      param.is_impl_trait = true;
      param.may_be_unsized = has_relaxed_bound(opaque->bounds);
    };
    for (const ast::Param& param : function.params) visit_types(*param.type, add);
  }

  Def& def_;
  Definitions& definitions_;
  Types& types_;
  Diagnostics& diagnostics_;
  bool has_params_ = false;
  bool follows_default_ = false;
};

}  // namespace

void declare_generics(Def& def, Definitions& definitions, Types& types, Diagnostics& diagnostics) {
  GenericsBuilder(def, definitions, types, diagnostics).build();
}

bool check_lifetime_name(const ast::Name& name, std::span<const std::string> outer,
                         std::span<const std::string> earlier, Diagnostics& diagnostics) {
  if (name.text == "'static" || name.text == "'_") {
    diagnostics.error(codes::kReservedLifetime, name.span, "`{}` can't name a lifetime parameter", name.text);
  } else if (std::ranges::count(earlier, name.text) != 0) {
    report_duplicate(name, diagnostics);
  } else if (std::ranges::count(outer, name.text) != 0) {
    diagnostics.error(codes::kShadowedLifetime, name.span, "the lifetime `{}` shadows one that is in scope", name.text);
  } else {
    return true;
  }
  return false;
}

std::uint32_t count_elided_lifetimes(const ast::Type& type) {
  std::uint32_t count = 0;
  visit_types(type, elision_counter(count));
  return count;
}

bool is_named(const ast::Type* type, std::string_view name) {
  const auto* path = type != nullptr ? type->as<ast::PathType>() : nullptr;
  const ast::Name* bare = path != nullptr ? path->path.bare_name() : nullptr;
  return bare != nullptr && bare->text == name;
}

bool has_relaxed_bound(std::span<const ast::Bound> bounds) {
  return std::ranges::any_of(bounds, &ast::Bound::is_relaxed);
}

}  // namespace polyc::declare
