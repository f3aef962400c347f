#include <algorithm>

#include "base/model/type_limits.h"
#include "base/support/suggest.h"
#include "front/check/body_checker.h"

namespace polyc::check {
namespace {

void suggest_field(Diagnostic& wrong, const CaseDef& of, const ast::Name& name) {
  std::vector<std::string> names;
  names.reserve(of.fields.size());
  for (const FieldDef& field : of.fields) names.push_back(field.name);
  if (const auto near = closest_name(name.text, names)) {
    wrong.fix(fmt::format("did you mean `{}`?", *near), name.span, *near);
  } else if (!names.empty()) {
    wrong.note("its fields are " + quoted_list(names));
  }
}

Lang range_struct(const ast::Range& range) {
  if (range.high == nullptr) return range.low != nullptr ? Lang::RangeFrom : Lang::RangeFull;
  if (range.low == nullptr) return range.is_inclusive ? Lang::RangeToInclusive : Lang::RangeTo;
  return range.is_inclusive ? Lang::RangeInclusive : Lang::Range;
}

}  // namespace

Type BodyChecker::check(const ast::Expr& expr, Expected expected) {
  const bool diverged = std::exchange(diverges_, false);
  if (expected.type != nullptr) expected.type = shallow(expected.type);

  std::optional<Type> type;
  if (const auto result = selector_results_.extract(expr.id)) type = check_selector_result(expr, *result.mapped());
  if (!type) type = std::visit([&](const auto& form) { return check_form(expr, form, expected); }, expr.form);
  if (has_too_many_parts(*type, [this](Type part) { return shallow(part); })) {
    if (!is_tainted()) report_too_many_parts(diagnostics_, expr.span);
    type = failed();
  }

  info(expr.id).type = *type;
  checked_.push_back(&expr);
  diverges_ = diverges_ || diverged || shallow(*type)->is(TypeKind::Never);
  return *type;
}

Type BodyChecker::check_form(const ast::Expr&, const ast::Error&, Expected) { return failed(); }

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Underscore&, Expected) {
  error(codes::kMisplacedSyntax, expr.span, "`_` is not a value")
      .note("it stands only on the left of `=`, or alone as a selector");
  return failed();
}

Type BodyChecker::check_form(const ast::Expr&, const ast::Paren& form, Expected expected) {
  return check(*form.inner, expected);
}

Type BodyChecker::check_form(const ast::Expr&, const ast::Borrow& form, Expected expected) {
  Expected pointee;
  if (expected.type != nullptr && expected.type->is(TypeKind::Ref)) pointee = Expected::hint(expected.type->pointee());
  return types_.ref(check(*form.operand, pointee), form.is_mutable);
}

bool BodyChecker::is_place(const ast::Expr& expr) {
  const ast::Expr& inner = ast::without_parens(expr);
  const NodeInfo& node = info(inner.id);
  if (const auto* unary = inner.as<ast::Unary>()) return unary->op == ast::UnaryOp::Deref;
  if (const auto* item = node.as<Instance>(); item != nullptr && inner.is<ast::PathExpr>()) {
    return item->def->kind == DefKind::Const && item->def->as<ConstDef>()->is_static;
  }
  return inner.is<ast::Field>() || inner.is<ast::Index>() || node.as<LocalUse>() != nullptr;
}

void BodyChecker::require_place(const ast::Expr& target) {
  if (is_place(target) || info(target.id).type->has_error) return;
  error(codes::kInvalidAssignTarget, target.span, "can't assign to this expression")
      .caret("not a variable, field, element or dereference");
}

Type BodyChecker::check_form(const ast::Expr&, const ast::Assign& form, Expected) {
  const Type type = check(*form.target);
  require_place(*form.target);
  check_coerced(*form.value, type);
  defer([this, type, span = form.target->span] { require_sized(type, span); });
  return types_.unit();
}

void BodyChecker::check_field_visible(const CaseDef& of, std::size_t field, Span span) {
  if (items_.is_visible(of.fields[field].visible_in, locals_.scope())) return;
  error(codes::kPrivateField, span, "the field `{}` of `{}` is private", of.fields[field].name, of.adt->name);
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Field& form, Expected) {
  const Type written = check(*form.base);
  if (is_at_cursor(form.name)) offer_members(written, true);
  const Type base = autoderef(*form.base);
  if (base->is(TypeKind::Error)) return failed();

  const CaseDef* fields = nullptr;
  if (base->is(TypeKind::Adt) && !base->def->as<AdtDef>()->is_enum) {
    fields = base->def->as<AdtDef>()->cases[0];
    if (const std::optional<std::uint32_t> index = find_field(*fields, form.name.text)) {
      check_field_visible(*fields, *index, form.name.span);
      info(expr.id).meaning = FieldUse{*index};
      return instantiate(items_.field_types(*fields)[*index], base->args, expr.span);
    }
  }
  for (std::uint32_t i = 0; base->is(TypeKind::Tuple) && i < base->args.size(); ++i) {
    if (form.name.text != std::to_string(i)) continue;
    info(expr.id).meaning = FieldUse{i};
    return base->args[i];
  }

  Diagnostic& wrong = error(codes::kNoField, form.name.span, "no field `{}` on type `{}`", form.name.text, show(base));
  const auto is_method_of_base = [&](const Def* member) {
    return member->kind == DefKind::Fn && inference_.may_match(items_.type_of(*member->parent), base);
  };
  if (std::ranges::any_of(items_.inherent_members(form.name.text), is_method_of_base)) {
    wrong.fix("it is a method: call it", form.name.span, form.name.text + "()");
  } else if (fields != nullptr) {
    suggest_field(wrong, *fields, form.name);
  }
  return failed();
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Range& form, Expected expected) {
  const AdtDef& adt = items_.lang_adt(range_struct(form));
  const Instance constructor{adt.cases[0], inference_.fresh_args(adt, expr.span)};
  const Type type = constructed_type(constructor);
  if (expected.is_firm) inference_.unify(type, expected.type);
  for (const ast::Expr* end : {form.low, form.high}) {
    if (end != nullptr) check_coerced(*end, constructor.args[0]);
  }
  info(expr.id).meaning = constructor;
  return type;
}

Type BodyChecker::check_form(const ast::Expr&, const ast::Tuple& form, Expected expected) {
  if (expected.type != nullptr && inference_.is_unknown(expected.type)) expected.type = settled(expected.type);
  const bool is_guided = expected.type != nullptr && expected.type->is(TypeKind::Tuple) &&
                         expected.type->args.size() == form.elements.size();
  TypeList elements;
  for (const ast::Expr* element : form.elements) {
    if (!is_guided) {
      elements.push_back(check_value(*element));
      continue;
    }
    const Type wanted = expected.type->args[elements.size()];
    check(*element, {wanted, expected.is_firm});
    if (expected.is_firm) coerce(*element, wanted);
    elements.push_back(expected.is_firm || try_coerce(*element, wanted) ? wanted : info(element->id).type);
  }
  return types_.tuple(std::move(elements));
}

Expected BodyChecker::expected_element(Expected expected) {
  const Type type = expected.type != nullptr ? settled(expected.type) : nullptr;
  if (type == nullptr || !type->is_sequence()) return {};
  return {type->element(), expected.is_firm || type->is(TypeKind::Slice)};
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Array& form, Expected expected) {
  const Expected element = expected_element(expected);
  Join all = start_join(element);
  for (const ast::Expr* value : form.elements) {
    check(*value, for_joined(element));
    join(all, *value);
  }
  if (all.type == nullptr) {
    all.type = element.type != nullptr ? element.type : fresh(expr.span);
    for (const ast::Expr* value : form.elements) coerce(*value, all.type);
  }
  return types_.array(all.type, types_.value(form.elements.size(), types_.usize()));
}

Type BodyChecker::check_form(const ast::Expr&, const ast::Repeat& form, Expected expected) {
  const Expected wanted = expected_element(expected);
  Type element = wanted.type;
  if (wanted.is_firm) {
    check_coerced(*form.element, element);
  } else {
    element = check_value(*form.element, wanted);
  }
  const Type length = items_.lower_const_arg(*form.length, types_.usize(), context());
  if (length->has_error) return failed();

  const auto* item = info(ast::without_parens(*form.element).id).as<Instance>();
  const bool is_constant = item != nullptr && item->def->kind == DefKind::Const;
  if (!is_constant && !(length->is(TypeKind::Value) && length->number <= 1)) {
    const Span span = form.element->span;
    require(Lang::Copy, {element}, {.span = span, .report = [this, element, span] {
                                      error(codes::kUnsatisfiedBound, span,
                                            "`{}` is not `Copy`, so it can't be repeated", show(element))
                                          .help("`core::array::from_fn` makes each element by itself");
                                    }});
  }
  return types_.array(element, length);
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::StructLiteral& form, Expected expected) {
  const std::optional<Instance> constructor = resolve_struct(form.path);
  if (!constructor) {
    for (const ast::FieldInit& field : form.fields) check(*field.value, Expected::firm(failed()));
    if (form.base != nullptr) check(*form.base, Expected::firm(failed()));
    return failed();
  }
  const Type type = constructed_type(*constructor);
  if (expected.is_firm) inference_.unify(type, expected.type);
  require_bounds(*constructor, form.path.span);
  info(expr.id).meaning = *constructor;
  check_fields(form, *constructor, type);
  return type;
}

void BodyChecker::check_fields(const ast::StructLiteral& literal, const Instance& constructor, Type type) {
  const CaseDef& of = *constructor.def->as<CaseDef>();
  std::vector<bool> is_given(of.fields.size());
  bool has_unknown = false;
  for (const auto& [name, value] : literal.fields) {
    const std::optional<std::uint32_t> index = find_field(of, name.text);
    if (!index) {
      suggest_field(error(codes::kFieldUnknown, name.span, "`{}` has no field `{}`", of.name, name.text), of, name);
      check(*value, Expected::firm(failed()));
      has_unknown = true;
      continue;
    }
    if (is_given[*index]) error(codes::kFieldRepeated, name.span, "the field `{}` is given twice", name.text);
    is_given[*index] = true;
    check_field_visible(of, *index, name.span);
    check_coerced(*value, instantiate(items_.field_types(of)[*index], constructor.args, name.span));
  }

  std::vector<std::string> missing;
  for (std::size_t i = 0; i < of.fields.size(); ++i) {
    if (is_given[i]) continue;
    missing.push_back(of.fields[i].name);
    if (literal.base != nullptr) check_field_visible(of, i, literal.base->span);
  }
  if (literal.base != nullptr) {
    demand(type, check(*literal.base, Expected::firm(type)), literal.base->span);
    if (of.adt->is_enum) error(codes::kUpdateOfNonStruct, literal.base->span, "only a struct can be updated with `..`");
  } else if (!missing.empty() && !has_unknown) {
    error(codes::kFieldMissing, literal.path.span, "missing {} {} of `{}`", missing.size() == 1 ? "field" : "fields",
          quoted_list(missing), of.name);
  }
}

std::optional<CallSignature> BodyChecker::expected_signature(Expected expected) {
  if (expected.type == nullptr) return std::nullopt;
  std::optional<CallSignature> signature;
  std::unordered_set<const TraitDef*> seen;
  Goals goals = obligations_.about(expected.type);
  for (std::size_t next = 0; next < goals.size(); ++next) {
    const TraitGoal goal = goals[next];
    if (!solver_.call_mode(*goal.trait.trait)) {
      if (!seen.insert(goal.trait.trait).second) continue;
      for (const Bound& super : items_.supertraits(*goal.trait.trait)) solver_.add_bound(super, goal.trait.args, goals);
      continue;
    }
    if (shallow(goal.trait.self()) != shallow(expected.type)) continue;
    const Type params = shallow(goal.trait.args[1]);
    if (!params->is(TypeKind::Tuple)) continue;
    if (!signature) signature = {params->args};
    if (goal.alias != nullptr) signature->result = goal.type;
    if (signature->quantified == nullptr) signature->quantified = goal.quantified;
  }
  return signature;
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Closure& form, Expected expected) {
  std::optional<CallSignature> wanted = expected_signature(expected);
  const bool has_wrong_count = wanted && wanted->params.size() != form.params.size();
  if (has_wrong_count) {
    error(codes::kCallableMismatch, expr.span, "expected a closure that takes {}, but this takes {}",
          counted(wanted->params.size(), "argument"), form.params.size());
  }
  if (has_wrong_count || (expected.type != nullptr && expected.type->is(TypeKind::Error))) {
    wanted = {TypeList(form.params.size(), failed()), failed()};
  }
  const auto choose = [&](const ast::Type* written, Type hint, Span span) {
    if (written == nullptr) return hint != nullptr ? hint : fresh(span);
    const Type type = lower_type(*written);
    if (hint != nullptr) inference_.unify(type, hint);
    return type;
  };

  ClosureDef& closure = items_.add_closure(owner_, variant_, expr);
  closures_.push_back(&closure);
  std::vector<const ast::Pattern*> patterns;
  for (const auto& [pattern, type] : form.params) {
    closure.params.push_back(choose(type, wanted ? wanted->params[patterns.size()] : nullptr, pattern->span));
    patterns.push_back(pattern);
  }
  closure.result = choose(form.result, wanted ? wanted->result : nullptr, form.body->span);
  closure.quantified = wanted ? wanted->quantified : quantify_annotations(form, closure);

  const Locals::Rib rib(locals_);
  Frame outer = std::exchange(frame_, {.result = closure.result});
  bind_all(patterns, closure.params);
  check_coerced(*form.body, closure.result);
  frame_ = std::move(outer);
  diverges_ = false;
  return has_wrong_count ? failed() : types_.named(TypeKind::Closure, closure, owner_.generics.identity);
}

}  // namespace polyc::check
