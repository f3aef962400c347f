// Types, paths, generics and bounds.
#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "front/syntax/codes.h"
#include "front/syntax/tree/builder.h"

namespace polyc::syntax {

const ast::Type* Builder::type(ParseNode node) {
  if (!node) return nullptr;
  if (node.has(Tok::Dyn)) {
    refuse(node.span(), "`dyn` trait objects")
        .note("traits are dispatched statically")
        .help("use `impl Trait` or a generic parameter, or an enum to choose at run time");
    return add_type(node.span(), ast::Error{});
  }
  if (node.has(Tok::Impl)) {
    ast::ImplType opaque{bounds(node.has(Rule::bounds) ? node[Rule::bounds] : node)};
    if (std::ranges::none_of(opaque.bounds, [](const ast::Bound& each) { return each.lifetime.text.empty(); })) {
      malformed(node.span(), "`impl` needs at least one trait");
    }
    return add_type(node.span(), std::move(opaque));
  }
  const ParseNode form = node.first().first();
  if (form.is(Rule::tupleType) && form.has(Rule::type) && !form.has(Tok::Comma)) return type(form[Rule::type]);
  return add_type(node.span(), bare_type(form));
}

Builder::TypeForm Builder::bare_type(ParseNode node) {
  if (node.is(Tok::Bang)) return ast::NeverType{};
  if (node.is(Tok::Underscore)) return ast::InferType{};
  if (node.is(Rule::typePath)) return ast::PathType{path(node)};
  if (node.is(Rule::tupleType)) return tuple_type(node);
  if (node.is(Rule::referenceType)) {
    return ast::RefType{name(node[Tok::Lifetime]), node.has(Tok::Mut), type(node[Rule::simpleType])};
  }
  if (node.is(Rule::arrayType)) {
    if (!node.has(Rule::expr)) return ast::SliceType{type(node[Rule::type])};
    return ast::ArrayType{type(node[Rule::type]), expr(node[Rule::expr])};
  }
  if (node.is(Rule::pointerType)) {
    refuse(node.span(), "raw pointers").help("use a reference or a slice");
  } else if (node.is(Rule::functionType)) {
    refuse(node.span(), "function pointers").help("take `impl Fn(…)`, or an enum to choose at run time");
  } else {
    refuse_macro(node);
  }
  return ast::Error{};
}

ast::TupleType Builder::tuple_type(ParseNode node) {
  ast::TupleType tuple;
  for (const ParseNode element : node.all(Rule::type)) tuple.elements.push_back(type(element));
  return tuple;
}

ast::Path Builder::path(ParseNode node) {
  ast::Path result{.span = node.span(), .is_global = node.first().is(Tok::PathSeparator)};
  if (const ParseNode qualified = node[Rule::qualifiedType]) {
    const ast::Type* self_type = type(qualified[Rule::type]);
    if (const ParseNode trait = qualified[Rule::typePath]) result = path(trait);
    result.span = node.span();
    result.self_type = self_type;
    result.trait_segments = static_cast<std::uint32_t>(result.segments.size());
  }
  for (const ParseNode part : node.all(node.is(Rule::path) ? Rule::segment : Rule::typeSegment)) {
    result.segments.push_back(segment(part));
  }
  return result;
}

ast::PathSegment Builder::segment(ParseNode node) {
  ast::PathSegment result{name(node.has(Tok::Name) ? node[Tok::Name] : node.first())};
  if (const ParseNode args = node[Rule::genericArgs]) result.args = generic_args(args);
  if (const ParseNode inputs = node[Rule::tupleType]) {
    ast::GenericArgs args{.span = inputs.span().to(node.span()), .is_parenthesized = true};
    args.args.push_back({.type = add_type(inputs.span(), tuple_type(inputs))});
    const ParseNode output = node[Rule::simpleType];
    args.bindings.push_back({{"Output", args.span}, output ? type(output) : add_type(inputs.span(), ast::TupleType{})});
    result.args = std::move(args);
  }
  return result;
}

ast::GenericArgs Builder::generic_args(ParseNode node) {
  ast::GenericArgs result{.span = node.span()};
  for (const ParseNode arg : node.all(Rule::genericArg)) {
    const ParseNode first = arg.first();
    if (!first.next() && (!result.bindings.empty() || (first.is(Tok::Lifetime) && !result.args.empty()))) {
      malformed(arg.span(), "generic arguments come in order: lifetimes, then types and constants, then `Name = Type`");
    }
    if (first.is(Tok::Lifetime)) {
      result.lifetimes.push_back(name(first));
    } else if (first.is(Rule::constArg)) {
      result.args.push_back({.value = const_arg(first)});
    } else if (!first.next()) {
      result.args.push_back({.type = type(first)});
    } else if (arg.has(Tok::Colon)) {
      refuse(arg.span(), "bounds inside generic arguments").help("write the bound in a `where` clause");
    } else if (const Token& token = first.first_token(); token.kind == Tok::Name && token.end == first.span().end) {
      result.bindings.push_back({name(first), type(arg[Tok::Eq].next())});
    } else {
      diagnostics_.error(codes::kMalformed, first.span(), "expected the name of an associated type before `=`");
    }
  }
  return result;
}

const ast::Expr* Builder::const_arg(ParseNode node) {
  if (!node) return nullptr;
  return node.has(Rule::block) ? block(node.first()) : signed_literal(node.first());
}

ast::Generics Builder::generics(ParseNode owner) {
  ast::Generics result{.params = generic_params(owner[Rule::generics])};
  for (const ParseNode clause : owner.all(Rule::whereClause)) {
    for (const ParseNode predicate : clause.all(Rule::predicate)) {
      result.clauses.push_back({binder(predicate[Rule::binder]), type(predicate[Rule::type]),
                                name(predicate[Tok::Lifetime]), bounds(predicate[Rule::bounds])});
    }
  }
  return result;
}

std::vector<ast::GenericParam> Builder::generic_params(ParseNode node) {
  using Kind = ast::GenericParam::Kind;
  std::vector<ast::GenericParam> result;
  for (const ParseNode param : node.all(Rule::genericParam)) {
    drop_attributes(attributes(param));
    ast::GenericParam& built = result.emplace_back();
    if (param.has(Tok::Lifetime)) built.kind = Kind::Lifetime;
    if (param.has(Tok::Const)) built.kind = Kind::Const;
    built.name = name(param[built.kind == Kind::Lifetime ? Tok::Lifetime : Tok::Name]);
    built.bounds = bounds(param[Rule::bounds]);
    if (built.kind == Kind::Const) built.const_type = type(param[Rule::type]);
    const ParseNode value = param[Tok::Eq].next();
    if (value && built.kind == Kind::Lifetime) {
      diagnostics_.error(codes::kMalformed, value.span(), "a lifetime parameter can't have a default");
    } else if (value.is(Rule::type)) {
      built.default_value.type = type(value);
    } else {
      built.default_value.value = const_arg(value);
    }
  }
  return result;
}

std::vector<ast::Name> Builder::binder(ParseNode node) {
  std::vector<ast::Name> lifetimes;
  for (ast::GenericParam& param : generic_params(node[Rule::generics])) {
    if (param.kind == ast::GenericParam::Kind::Lifetime) {
      if (!param.bounds.empty()) malformed(param.bounds[0].span, "a lifetime in `for<…>` can't have bounds");
      lifetimes.push_back(std::move(param.name));
    } else {
      diagnostics_.error(codes::kMalformed, param.name.span, "`for<…>` can introduce only lifetimes");
    }
  }
  return lifetimes;
}

std::vector<ast::Bound> Builder::bounds(ParseNode node) {
  std::vector<ast::Bound> result;
  for (const ParseNode one : node.all(Rule::bound)) result.push_back(bound(one));
  return result;
}

ast::Bound Builder::bound(ParseNode node) {
  const ParseNode trait = node[Rule::traitBound];
  if (!trait) return {.span = node.span(), .lifetime = name(node.first())};
  if (trait.has(Tok::Question) && trait.has(Rule::binder)) malformed(trait.span(), "a bound with `?` has no `for<…>`");
  return {.span = node.span(),
          .trait = path(trait[Rule::typePath]),
          .for_lifetimes = binder(trait[Rule::binder]),
          .is_relaxed = trait.has(Tok::Question)};
}

}  // namespace polyc::syntax
