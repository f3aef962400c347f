#include "base/ir/verify_expr.h"

#include <fmt/core.h>

#include <optional>

#include "base/model/record.h"
#include "base/model/value.h"

namespace polyc::ir {
namespace {

bool agrees(Type expected, Type found) {
  if (expected == found || found->is(TypeKind::Never)) return true;
  return expected->is(TypeKind::Ref) && found->is(TypeKind::Ref) && expected->pointee() == found->pointee() &&
         found->is_mutable;
}

bool is_constant(const Expr& expr) { return info_of(expr.op).category == OpCategory::Constant; }

/// Whether the first operand is looked into, rather than copied.
bool looks_into_operand(Op op) { return info_of(op).takes_place && op != Op::Ref; }

bool is_machine_type(Type type) {
  if (type->is(TypeKind::Array) && !type->length()->is(TypeKind::Value)) return false;
  if (type->is(TypeKind::Ref) || type->is_sequence()) return is_machine_type(type->args[0]);
  return type->is_simple() || type->is(TypeKind::Record);
}

/// The type of a field, or null if it takes the declarations to know.
Type field_type(Type owner, std::uint32_t case_number, std::uint64_t index) {
  switch (owner->kind) {
    case TypeKind::Tuple: require(index < owner->args.size(), "no such field"); return owner->args[index];
    case TypeKind::Record: {
      require(case_number < owner->record->cases.size(), "no such case");
      const auto& fields = owner->record->cases[case_number].fields;
      require(index < fields.size(), "no such field");
      return fields[index].type;
    }
    case TypeKind::Adt: {
      const CaseDef* found = owner->def->as<AdtDef>()->case_numbered(case_number);
      require(found != nullptr, "no such case");
      require(index < found->fields.size(), "no such field");
      return nullptr;
    }
    default: require(owner->is(TypeKind::Closure), "this type has no fields"); return nullptr;
  }
}

std::optional<std::uint64_t> part_count(Type type, std::uint32_t case_number) {
  switch (type->kind) {
    case TypeKind::Tuple: return type->args.size();
    case TypeKind::Array:
      require(type->length()->is(TypeKind::Value), "a listed array has a known length");
      return type->length()->number;
    case TypeKind::Record:
      require(case_number < type->record->cases.size(), "no such case");
      return type->record->cases[case_number].fields.size();
    case TypeKind::Adt: {
      const CaseDef* found = type->def->as<AdtDef>()->case_numbered(case_number);
      require(found != nullptr, "no such case");
      return found->fields.size();
    }
    default:
      require(type->is(TypeKind::Closure) || type->is(TypeKind::FnItem), "this type has no parts");
      return std::nullopt;
  }
}

void verify_aggregate(const Expr& expr) {
  const std::size_t count = expr.operands.size();
  require(part_count(expr.type, expr.case_number()).value_or(count) == count, "an aggregate lists all of its parts");
  for (std::size_t i = 0; i < count; ++i) {
    const Type part =
        expr.type->is(TypeKind::Array) ? expr.type->element() : field_type(expr.type, expr.case_number(), i);
    if (part != nullptr) require_type(part, expr.operands[i].type);
  }
}

void verify_constant(const Expr& expr) {
  if (expr.type->is(TypeKind::Text) || expr.type->is(TypeKind::Variant)) return;
  require(expr.type->is_scalar(), "a constant is a scalar, a text or a variant");
  const bool fits = expr.type->is(TypeKind::Bool) ? expr.bits() <= 1 : truncate(expr.bits(), expr.type) == expr.bits();
  require(fits, "a constant has no bits beyond its type's");
}

void verify_operator(const Expr& expr) {
  const Op op = expr.op;
  const Type left = expr.operands.front().type;
  const Type right = expr.operands.back().type;
  if (is_shift(op)) {
    require(left->is_integer() && right->is_integer(), "a shift takes integers");
  } else {
    require_type(left, right);
  }

  if (is_comparison(op)) {
    require(left->is_scalar() || left->is(TypeKind::Variant), "only scalars and variants are compared");
    require(expr.type->is(TypeKind::Bool), "a comparison gives `bool`");
    return;
  }
  require_type(expr.type, left);
  if (is_lazy(op)) {
    require(left->is(TypeKind::Bool), "a lazy operator takes `bool`");
  } else if (info_of(op).category == OpCategory::Bitwise) {
    require(left->is_integer() || left->is(TypeKind::Bool), "a bit operator takes integers or `bool`");
  } else {
    require(left->is_number(), "arithmetic takes numbers");
  }
}

void verify_tag(const Expr& expr) {
  const Type of = expr.operands[0].type;
  if (of->is(TypeKind::Record)) {
    require(of->record->is_enum(), "only an enum has a tag");
    require_type(of->record->tag, expr.type);
  } else {
    require(of->is(TypeKind::Adt) && of->def->as<AdtDef>()->is_enum, "only an enum has a tag");
    require(expr.type->is_integer(), "a tag is an integer");
  }
}

}  // namespace

void require_type(Type expected, Type found) {
  if (agrees(expected, found)) return;
  throw Violation(fmt::format("expected `{}`, found `{}`", to_string(expected), to_string(found)));
}

void ExprVerifier::type(Type type) const {
  require(type != nullptr, "a type is missing");
  require(!type->has_error && !type->has_infer, "a type is unknown");
  require(type->erased == type, "a type has regions");
  if (form_ != Form::Generic && !is_machine_type(type)) {
    throw Violation(fmt::format("`{}` is not a machine type", to_string(type)));
  }
}

void ExprVerifier::value(const Expr& expr) const {
  shape(expr);
  require(!expr.type->is(TypeKind::Slice), "a slice is not a value");
}

void ExprVerifier::operand(const Expr& expr) const {
  const bool is_simple = expr.is_place() || is_constant(expr) || expr.op == Op::Move;
  require(is_simple || form_ == Form::Folded, "an operand is a constant, a place or a move");
  value(expr);
}

void ExprVerifier::place(const Expr& expr) const {
  shape(expr);
  const Expr* root = &expr;
  while (is_part(root->op)) root = &root->base();
  require(root->is_place() || root->op == Op::Item, "a place is needed");
}

void ExprVerifier::shape(const Expr& expr) const {
  const OpInfo& info = info_of(expr.op);
  require(info.forms.contains(form_), "this form of the IR lacks the operation");
  require(info.operand_count.value_or(expr.operands.size()) == expr.operands.size(), "wrong number of operands");
  type(expr.type);
  operands(expr);
  if (expr.is_place()) {
    place_type(expr);
  } else {
    value_type(expr);
  }
}

void ExprVerifier::operands(const Expr& expr) const {
  for (const Expr& each : expr.operands) {
    const bool is_first = &each == expr.operands.data();
    if (expr.op == Op::Ref || expr.op == Op::Move) {
      place(each);
    } else if (is_first && looks_into_operand(expr.op)) {
      form_ == Form::Folded ? shape(each) : place(each);
    } else {
      operand(each);
    }
    if (!is_first && expr.is_place()) {
      require(form_ == Form::Folded || each.op == Op::Local || is_constant(each), "an index is a local or a constant");
      require(each.type->is_unsigned(), "an index is unsigned");
    }
  }
}

void ExprVerifier::place_type(const Expr& expr) const {
  const Type base = expr.operands.empty() ? nullptr : expr.operands[0].type;
  switch (expr.op) {
    case Op::Local:
      require(expr.local_id() < function_.locals.size(), "no such local");
      require_type(expr.type, function_.locals[expr.local_id()].type);
      break;
    case Op::Global:
      require(expr.global != nullptr, "a global is missing");
      require_type(expr.type, expr.global->type);
      break;
    case Op::Deref:
      require(base->is(TypeKind::Ref), "only a reference can be dereferenced");
      require_type(expr.type, base->pointee());
      break;
    case Op::Field:
      if (const Type field = field_type(base, expr.case_number(), expr.field())) require_type(expr.type, field);
      break;
    case Op::Subslice:
      require(base->is_sequence() && expr.type->is_sequence(), "a subslice is of an array or slice");
      require_type(expr.type->element(), base->element());
      break;
    default:
      require(base->is_sequence(), "only an array or slice has elements");
      require_type(expr.type, base->element());
      break;
  }
}

void ExprVerifier::value_type(const Expr& expr) const {
  const Type first = expr.operands.empty() ? nullptr : expr.operands[0].type;
  switch (expr.op) {
    case Op::Constant: verify_constant(expr); break;
    case Op::Item: require(expr.instance || expr.function != nullptr, "an item is missing"); break;
    case Op::ConstArg: require(expr.instance && !expr.instance->args.empty(), "an argument is missing"); break;
    case Op::Zeroed:
    case Op::Intrinsic: break;
    case Op::Move: require_type(expr.type, first); break;
    case Op::Ref:
      require(expr.type->is(TypeKind::Ref), "a borrow gives a reference");
      require_type(expr.type->pointee(), first);
      break;
    case Op::Unsize:
      require(first->is(TypeKind::Ref) && first->pointee()->is(TypeKind::Array) && expr.type->is_slice_ref(),
              "only a reference to an array becomes one to a slice");
      require_type(expr.type->pointee()->element(), first->pointee()->element());
      break;
    case Op::Length: require(first->is_sequence() && expr.type->is_unsigned(), "only a sequence has a length"); break;
    case Op::Tag: verify_tag(expr); break;
    case Op::Aggregate: verify_aggregate(expr); break;
    case Op::Repeat:
      require(expr.type->is(TypeKind::Array), "a repetition gives an array");
      require_type(expr.type->element(), first);
      break;
    case Op::Convert: require(first->is(TypeKind::Adt) && expr.type->is(TypeKind::Adt), "only enums convert"); break;
    case Op::Cast: require(first->is_scalar() && expr.type->is_scalar(), "a cast is between scalars"); break;
    case Op::Select:
      require(first->is(TypeKind::Bool), "a condition is `bool`");
      require_type(expr.type, expr.operands[1].type);
      require_type(expr.type, expr.operands[2].type);
      break;
    case Op::Call: call(expr); break;
    case Op::Invoke: require(first != nullptr, "the callable is missing"); break;
    default: verify_operator(expr); break;
  }
}

void ExprVerifier::call(const Expr& expr) const {
  if (form_ == Form::Generic) {
    require(expr.instance && expr.instance->def != nullptr, "the callee is missing");
    require(expr.instance->args.size() == expr.instance->def->generics.params.size(),
            "a call gives all generic arguments");
    return;
  }
  require(expr.function != nullptr, "the callee is missing");
  const Function& callee = *expr.function;
  require(expr.is_bound() ? expr.operands.size() < callee.param_count : expr.operands.size() == callee.param_count,
          "wrong number of arguments");
  for (std::size_t i = 0; i < expr.operands.size(); ++i) require_type(callee.locals[i + 1].type, expr.operands[i].type);
  require_type(expr.type, callee.result_type());
}

}  // namespace polyc::ir
