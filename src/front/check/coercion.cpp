#include <algorithm>

#include "front/check/body_checker.h"

namespace polyc::check {
namespace {

bool is_member_of(Type member, Type set) {
  const AdtDef* adt = adt_of(member);
  return adt != nullptr && adt->set != nullptr && adt->set != adt && adt->set == adt_of(set);
}

bool is_function(Type type) { return type->is(TypeKind::FnItem) || type->is(TypeKind::Closure); }

}  // namespace

void BodyChecker::check_coerced(const ast::Expr& expr, Type target) {
  check(expr, Expected::firm(target));
  coerce(expr, target);
}

void BodyChecker::coerce(const ast::Expr& expr, Type target) {
  if (try_coerce(expr, target)) return;
  const Type found = shallow(info(expr.id).type);
  target = shallow(target);
  Diagnostic& wrong = mismatch(target, found, expr.span);
  const Span start{expr.span.file, expr.span.begin, expr.span.begin};
  const Span end{expr.span.file, expr.span.end, expr.span.end};
  const bool is_simple = !expr.is<ast::Binary>() && !expr.is<ast::Block>() && !expr.is<ast::Range>();
  if (!is_simple) return;
  if (target->is(TypeKind::Ref) && inference_.can_unify(target->pointee(), found)) {
    wrong.fix("borrow it", start, target->is_mutable ? "&mut " : "&");
  } else if (found->is(TypeKind::Ref) && inference_.can_unify(found->pointee(), target)) {
    wrong.fix("dereference it", start, "*");
  } else if (target->is_float() && expr.is<ast::IntLiteral>() && found->is(TypeKind::Infer)) {
    wrong.fix("write a float", end, ".0");
  } else if (target->is_number() && found->is_number()) {
    wrong.fix("convert it", end, " as " + show(target));
  }
}

bool BodyChecker::try_coerce(const ast::Expr& expr, Type target, Adjustment::Kind borrow) {
  NodeInfo& node = info(expr.id);
  const Type from = inference_.is_unknown(node.type) ? settled(node.type) : shallow(node.type);
  const Type to = shallow(target);
  if (from->has_error || to->has_error) failed();

  std::vector<Adjustment> adjustments;
  if (from->is(TypeKind::Never) && !to->is(TypeKind::Never)) {
    never_targets_.push_back(to);
    adjustments.push_back({Adjustment::Kind::Never, to});
  } else if (from->is(TypeKind::Ref) && to->is(TypeKind::Ref)) {
    std::optional<std::vector<Adjustment>> steps = coerce_reference(from, to, borrow);
    if (!steps) return false;
    adjustments = std::move(*steps);
  } else if (is_member_of(from, to)) {
    adjustments.push_back({Adjustment::Kind::Widen, to});
  } else if (!inference_.unify(from, to)) {
    return false;
  }
  node.adjustments = std::move(adjustments);
  return true;
}

std::optional<std::vector<Adjustment>> BodyChecker::coerce_reference(Type from, Type to, Adjustment::Kind borrow) {
  if (to->is_mutable && !from->is_mutable) return std::nullopt;
  if (!to->is_mutable) borrow = Adjustment::Kind::Borrow;
  const Type wanted = shallow(to->pointee());
  Type place = shallow(from->pointee());
  std::vector<Adjustment> steps{{Adjustment::Kind::Deref, place}};

  const bool unsizes = place->is(TypeKind::Array) && wanted->is(TypeKind::Slice);
  if (unsizes && !inference_.unify(place->element(), wanted->element())) return std::nullopt;
  while (!unsizes && !inference_.unify(place, wanted)) {
    if (!place->is(TypeKind::Ref)) return std::nullopt;
    place = shallow(place->pointee());
    steps.push_back({Adjustment::Kind::Deref, place});
  }
  // A shared reference is copied, but a mutable one is reborrowed so that it isn't moved.
  if (steps.size() == 1 && !from->is_mutable) {
    steps.clear();
  } else {
    steps.push_back({borrow, types_.ref(place, to->is_mutable)});
  }
  if (unsizes) steps.push_back({Adjustment::Kind::Unsize, to});
  return steps;
}

Type BodyChecker::check_value(const ast::Expr& expr, Expected expected) {
  const Type type = check(expr, expected);
  if (!shallow(type)->is(TypeKind::Never)) return type;
  const Type any = fresh(expr.span);
  coerce(expr, any);
  return any;
}

Type BodyChecker::autoderef(const ast::Expr& expr) {
  NodeInfo& node = info(expr.id);
  Type type = known(node.type, expr.span);
  while (type->is(TypeKind::Ref)) {
    type = known(type->pointee(), expr.span);
    node.adjustments.push_back({Adjustment::Kind::Deref, type});
  }
  return type;
}

bool BodyChecker::demand(Type expected, Type found, Span span) {
  if (inference_.unify(expected, found)) return true;
  mismatch(expected, found, span);
  return false;
}

Diagnostic& BodyChecker::mismatch(Type expected, Type found, Span span) {
  expected = shallow(expected);
  found = shallow(found);
  if (expected->is(TypeKind::Variant)) {
    return error(codes::kInvalidSelector, span, "expected the name of a variant, found `{}`", show(found))
        .note("one selector can't mix variant names and other values");
  }
  Diagnostic& wrong =
      error(codes::kMismatchedTypes, span, "mismatched types: expected `{}`, found `{}`", show(expected), show(found));
  wrong.caret(fmt::format("expected `{}`", show(expected)));
  if (is_function(expected) && is_function(found)) {
    wrong.note("each function and closure has a type of its own, and Poly has no function pointers to hold either")
        .help("make the call in each branch, or choose with an enum and a `poly fn`");
  }
  const AdtDef* member = adt_of(expected);
  const AdtDef* other = adt_of(found);
  if (member != nullptr && other != nullptr && member->set != nullptr && member->set == other->set) {
    wrong.help(fmt::format("`.narrow::<{0}>()` gives an `Option<{0}>`", member->name));
  }
  return wrong;
}

Expected BodyChecker::for_joined(Expected expected) {
  return expected.type != nullptr && inference_.is_unknown(expected.type) ? Expected{} : expected;
}

Join BodyChecker::start_join(Expected expected) {
  if (!expected.is_firm || inference_.is_unknown(expected.type)) return {};
  return {.type = expected.type, .is_fixed = true};
}

void BodyChecker::join(Join& all, const ast::Expr& expr) {
  const Type type = shallow(info(expr.id).type);
  // Moves what came before to the type of this one, which is the first that has a value, or is wider.
  const auto adopt = [&] {
    if (!std::ranges::all_of(all.exprs, [&](const ast::Expr* earlier) { return try_coerce(*earlier, type); })) {
      return false;
    }
    all.type = type;
    return true;
  };
  if (all.type == nullptr) {
    if (!type->is(TypeKind::Never)) adopt();
  } else if (!try_coerce(expr, all.type) && (all.is_fixed || !adopt())) {
    coerce(expr, all.type);
    if (!all.is_fixed) all.type = failed();
  }
  all.exprs.push_back(&expr);
}

void BodyChecker::join_unit(Join& all, Span span) {
  if (all.type == nullptr) {
    all.type = types_.unit();
    for (const ast::Expr* earlier : all.exprs) coerce(*earlier, all.type);
  }
  demand(all.type, types_.unit(), span);
  all.is_fixed = true;
}

Type BodyChecker::finish_join(const Join& all) { return all.type != nullptr ? all.type : types_.never(); }

}  // namespace polyc::check
