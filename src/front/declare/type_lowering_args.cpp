// The part of `TypeLowering` for generic arguments, constant ones included.
#include <algorithm>
#include <string>

#include "base/support/suggest.h"
#include "front/declare/codes.h"
#include "front/declare/privacy.h"
#include "front/declare/substitute.h"
#include "front/declare/type_lowering.h"

namespace polyc::declare {
namespace {

Span span_of(const ast::GenericArg& arg) { return arg.type != nullptr ? arg.type->span : arg.value->span; }

bool has_default(const ParamDef* param) {
  const ast::GenericParam* syntax = declared(*param).syntax;
  return syntax != nullptr && (syntax->default_value.type != nullptr || syntax->default_value.value != nullptr);
}

/// Looks through the braces of `{ N }`.
const ast::Expr& without_braces(const ast::Expr& expr) {
  const auto* block = expr.as<ast::Block>();
  const bool is_wrapper = block != nullptr && block->tail != nullptr && block->stmts.empty() && block->items.empty();
  return is_wrapper ? *block->tail : expr;
}

/// The bits of a literal that is a valid `expected`. All else, mistakes included, is left to the evaluator.
std::optional<std::uint64_t> literal_bits(const ast::Expr& expr, Type expected) {
  if (const auto* truth = expr.as<ast::BoolLiteral>(); truth != nullptr && expected->is(TypeKind::Bool)) {
    return truth->value ? 1 : 0;
  }
  const auto* negation = expr.as<ast::Unary>();
  if (negation != nullptr && (negation->op != ast::UnaryOp::Neg || !expected->is_signed())) return std::nullopt;
  const auto* literal = (negation != nullptr ? *negation->operand : expr).as<ast::IntLiteral>();
  if (literal == nullptr || !expected->is_integer()) return std::nullopt;
  if (!literal->suffix.empty() && literal->suffix != to_string(expected)) return std::nullopt;
  if (literal->value > max_bits(expected) + (negation != nullptr ? 1 : 0)) return std::nullopt;
  return truncate(negation != nullptr ? 0 - literal->value : literal->value, expected);
}

}  // namespace

LoweredArgs TypeLowering::lower_args(const Def& def, TypeList given, const ast::PathSegment& segment, Omitted omitted) {
  if (!context_.infer) omitted = Omitted::Defaults;
  LoweredArgs lowered{std::move(given), lower_lifetime_args(def, segment, omitted)};
  const auto params = std::span(def.generics.params).subspan(lowered.args.size());
  const auto written = segment.args ? std::span(segment.args->args) : std::span<const ast::GenericArg>();
  const bool is_inferred = written.empty() && omitted == Omitted::Inferred;
  const bool is_parenthesized = segment.args && segment.args->is_parenthesized;
  if (is_parenthesized) {
    diagnostics_.error(codes::kParenthesizedArgs, segment.args->span, "`{}` takes its arguments in `<…>`", def.name)
        .note("only `Fn`, `FnMut` and `FnOnce` take them in parentheses");
  }
  const bool is_valid = !is_parenthesized && (is_inferred || check_arg_count(def, params, segment));
  for (std::size_t index = 0; index < params.size(); ++index) {
    const ParamDef& param = *params[index];
    Type arg = types_.error();
    if (is_valid && (is_inferred || param.is_impl_trait)) {
      arg = placeholder(segment.name.span);
    } else if (is_valid && index < written.size()) {
      arg = lower_arg(written[index], param);
    } else if (is_valid && has_default(&param)) {
      const Type omitted_arg = queries_.default_of(param);
      check_type_privacy(omitted_arg, *context_.scope, segment.name.span, diagnostics_);
      arg = Substitution{types_, lowered.args, lowered.regions}(omitted_arg);
    }
    lowered.args.push_back(arg);
  }
  return lowered;
}

bool TypeLowering::check_arg_count(const Def& def, std::span<const ParamDef* const> params,
                                   const ast::PathSegment& segment) {
  const std::size_t given = segment.args ? segment.args->args.size() : 0;
  const auto most = static_cast<std::size_t>(std::ranges::count(params, false, &ParamDef::is_impl_trait));
  const std::size_t least = most - static_cast<std::size_t>(std::ranges::count_if(params, has_default));
  if (given >= least && given <= most) return true;
  const std::string_view limit = least == most ? "" : given < least ? "at least " : "at most ";
  Diagnostic& error =
      diagnostics_.error(codes::kGenericArgCount, segment.name.span, "the {} `{}` takes {}{}, but {} given",
                         describe(def), def.name, limit, counted(given < least ? least : most, "generic argument"),
                         given == 1 ? "1 was" : fmt::format("{} were", given));
  if (!def.is_library) error.label(def.span, "defined here");
  return false;
}

std::vector<Region> TypeLowering::lower_lifetime_args(const Def& def, const ast::PathSegment& segment,
                                                      Omitted omitted) {
  const std::size_t inherited = is_member(def) ? def.parent->generics.lifetimes.size() : 0;
  const std::size_t count = def.generics.lifetimes.size() - inherited;
  std::vector<Region> regions;
  if (segment.args && !segment.args->lifetimes.empty()) {
    for (const ast::Name& lifetime : segment.args->lifetimes)
      regions.push_back(lower_lifetime(lifetime, lifetime.span));
    if (const auto* function = def.as<FnDef>()) return place_early_bound(*function, regions, segment.name);
    if (regions.size() != count) report_lifetime_count(def, count, regions.size(), segment.name.span);
  } else if (count != 0 && elision_.must_show) {
    diagnostics_.error(codes::kHiddenLifetimeInImpl, segment.name.span, "`{}` must show its lifetimes here", def.name)
        .help(fmt::format("write `{}<'_>`", def.name));
  } else if (omitted == Omitted::Defaults) {
    while (regions.size() < count) regions.push_back(lower_lifetime({}, segment.name.span));
  }
  regions.resize(count);
  return regions;
}

std::vector<Region> TypeLowering::place_early_bound(const FnDef& function, const std::vector<Region>& written,
                                                    const ast::Name& name) {
  const OwnLifetimes own = queries_.own_lifetimes(function);
  const std::size_t declared = function.generics.lifetimes.size();
  const bool has_late = !own.late.empty() || queries_.signature(function, 0).region_count > declared;
  if (written.size() != own.early.size() && !has_late) {
    report_lifetime_count(function, own.early.size(), written.size(), name.span);
  } else if (written.size() != own.early.size() && !tolerates_late_bound_args_) {
    diagnostics_
        .error(codes::kLateBoundArgs, name.span, "`{}` has late-bound lifetimes, which can't be given", function.name)
        .note("each call chooses them afresh")
        .help("leave the lifetime arguments out");
  }
  std::vector<Region> regions(own.early.size() + own.late.size());
  const std::size_t inherited = declared - regions.size();
  for (std::size_t i = 0; i < written.size() && i < own.early.size(); ++i)
    regions[own.early[i] - inherited] = written[i];
  return regions;
}

void TypeLowering::report_lifetime_count(const Def& def, std::size_t wanted, std::size_t given, Span span) {
  diagnostics_.error(codes::kGenericArgCount, span, "the {} `{}` takes {}, not {}", describe(def), def.name,
                     counted(wanted, "lifetime argument"), given);
}

void TypeLowering::reject_bindings(const ast::PathSegment& segment) {
  if (!segment.args || segment.args->is_parenthesized) return;
  for (const ast::AssocBinding& binding : segment.args->bindings) {
    diagnostics_.error(codes::kMisplacedBinding, binding.name.span, "`{} = …` is allowed only in a bound",
                       binding.name.text);
  }
}

Type TypeLowering::lower_arg(const ast::GenericArg& arg, const ParamDef& param) {
  return param.is_const ? lower_const_arg(arg, queries_.type_of(param)) : lower_type_arg(arg);
}

Type TypeLowering::lower_type_arg(const ast::GenericArg& arg) {
  if (arg.type != nullptr) return lower(*arg.type);
  if (!arg.value->is<ast::Error>()) {
    diagnostics_.error(codes::kGenericArgKind, arg.value->span, "expected a type, found a constant");
  }
  return types_.error();
}

Type TypeLowering::lower_const_arg(const ast::GenericArg& arg, Type expected) {
  if (arg.value != nullptr) return lower_const(*arg.value, expected);
  if (arg.type->is<ast::InferType>()) return placeholder(arg.type->span);
  if (arg.type->is<ast::Error>()) return types_.error();
  const auto* path = arg.type->as<ast::PathType>();
  const ast::Name* name = path != nullptr ? path->path.bare_name() : nullptr;
  // As in Rust, a bare name is a type if there is one of that name.
  if (name != nullptr && !queries_.paths.find_generic(*name, Namespace::Types, context_) &&
      !queries_.names.find_around(*context_.scope, name->text, Namespace::Types)) {
    return lower_const(queries_.as_expr(*arg.type), expected);
  }
  diagnostics_.error(codes::kGenericArgKind, span_of(arg), "expected a constant, found a type")
      .help(name != nullptr ? fmt::format("for a constant of this name, write `{{ {} }}`", name->text)
                            : "a constant that is more than a literal or a name stands in braces");
  return types_.error();
}

Type TypeLowering::lower_const(const ast::Expr& value, Type expected) {
  const ast::Expr& inner = without_braces(value);
  if (expected->has_error || inner.is<ast::Error>()) return types_.error();
  if (inner.is<ast::Underscore>()) return placeholder(inner.span);
  if (const auto bits = literal_bits(inner, expected)) return types_.value(*bits, expected);
  const auto* path = inner.as<ast::PathExpr>();
  const ast::Name* name = path != nullptr ? path->path.bare_name() : nullptr;
  if (name == nullptr || name->text == "Self" || !queries_.paths.find_generic(*name, Namespace::Values, context_)) {
    return queries_.evaluate(value, expected->erased, context_);
  }
  const Resolution generic = queries_.paths.resolve(path->path, 1, PathRole::Value, context_);
  const Type lowered = lower_const_generic(generic);
  if (generic.kind == Resolution::Kind::Repeated) return types_.value(lowered->number, expected);
  return check_const_type(lowered, expected, inner.span);
}

Type TypeLowering::lower_const_generic(const Resolution& generic) {
  switch (generic.kind) {
    case Resolution::Kind::Param: return generic.def->as<ParamDef>()->type;
    case Resolution::Kind::VariantGeneric: return lower_variant_generic(*generic.def->as<FnDef>(), generic.index);
    case Resolution::Kind::Repeated:
      return types_.value(std::stoull(generic.value->text), types_.simple(TypeKind::U32));
    default: return types_.error();
  }
}

Type TypeLowering::check_const_type(Type value, Type expected, Span span) {
  if (!value->is(TypeKind::Param) && !value->is(TypeKind::Value)) return value;
  const Type actual = value->is(TypeKind::Param) ? queries_.type_of(*value->def) : value->args[0];
  if (actual == expected) return value;
  if (!actual->has_error) {
    diagnostics_.error(codes::kMismatchedTypes, span, "mismatched types: expected `{}`, found `{}`",
                       to_string(expected), to_string(actual));
  }
  return types_.error();
}

Type TypeLowering::lower_const_param_type(const ast::GenericParam& param) {
  const Type type = lower(*param.const_type);
  if (type->is_integer() || type->is(TypeKind::Bool)) return type;
  if (!type->has_error) {
    diagnostics_.error(codes::kConstParamType, param.const_type->span,
                       "a const parameter is an integer or a `bool`, and can't be `{}`", to_string(type));
  }
  return types_.error();
}

}  // namespace polyc::declare
