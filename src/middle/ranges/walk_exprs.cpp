// Values. Each node is walked once in a visit to its statement, or not at all if a lazy operator skips it.
#include <utility>

#include "base/ir/queries.h"
#include "middle/ranges/prover.h"
#include "middle/ranges/walker.h"

namespace polyc::middle::ranges {

using ir::Expr;
using ir::Op;

Object* Walker::outermost_value(const Expr& expr) {
  outermost_ = &expr;
  return value(expr);
}

void Walker::evaluate_operands(const Expr& expr) {
  for (const Expr& operand : expr.operands) value(operand);
}

/// An expression of type `!` stands where any other may, so the object's type is checked before it is used.
Object* Walker::value(const Expr& expr) {
  if (is_countable(expr.type)) return objects_.of_number(expr.type, number(expr));
  if (expr.is_place()) return locate(expr).contents;
  switch (expr.op) {
    case Op::Ref: return reference_to(expr.type, locate(expr.operand()));
    case Op::Unsize: {
      const Expr& array = expr.operand();
      return reference_to(expr.type, {objects_.pointee(value(array)), array.type->pointee()->length()->number});
    }
    case Op::Aggregate: return aggregate(expr);
    case Op::Select: return choose(expr);
    case Op::Call: return call(expr);
    default:
      evaluate_operands(expr);
      if (ir::has_hidden_effects(expr)) objects_.forget_memory();
      return objects_.unknown(expr.type);
  }
}

Form Walker::number(const Expr& expr) {
  if (!is_countable(expr.type)) {
    value(expr);
    return Form::lost();
  }
  const bool is_exact = expr.is_place() || expr.op == Op::Length || expr.op == Op::Call || !expr.type->is_integer();
  Form form = modular(expr);
  if (!is_exact || form.is_lost()) form = arithmetic_.exact(form, expr.type);
  note(expr, form);
  return form;
}

void Walker::note(const Expr& expr, const Form& number) {
  Findings& findings = shared_.findings;
  if (shared_.lengths == Lengths::Compact) {
    if (!expr.type->is(TypeKind::Usize)) return;
    bool& is_small = findings.is_small.try_emplace(&expr, true).first->second;
    is_small = is_small && proves(known_, at_most(number, kMaxIndex));
  } else if (expr.type->is(TypeKind::Bool)) {
    const Interval range = known_.range(number);
    note_outcome(findings.truth, &expr, range.is_point() ? static_cast<std::size_t>(range.low) : Findings::kSeveral);
  }
}

Form Walker::modular(const Expr& expr) {
  const Type type = expr.type;
  if (!is_countable(type)) return number(expr);
  const auto number_in = [&](const Object* object) {
    return is_countable(object->type) ? object->number : Form::lost();
  };
  if (expr.is_place()) return number_in(locate(expr).contents);
  const auto operand = [&](std::size_t i) -> const Expr& { return expr.operands[i]; };
  switch (expr.op) {
    case Op::Constant: return type->is(TypeKind::Variant) ? variant_number(expr.text) : number_from(expr.bits(), type);
    case Op::Length: return locate(operand(0)).length;
    case Op::Tag: return objects_.part(locate(operand(0)).contents, kTag)->number;
    case Op::Cast:
      if (operand(0).type->is_integer() && type->bits() <= operand(0).type->bits()) return modular(operand(0));
      return number(operand(0));
    case Op::Neg: return Form() - modular(operand(0));
    case Op::Not: return type->is(TypeKind::Bool) ? 1 - number(operand(0)) : -1 - modular(operand(0));
    case Op::Add:
    case Op::Sub:
    case Op::Mul: {
      const Form left = modular(operand(0));
      const Form right = modular(operand(1));
      if (expr.op == Op::Mul) return left * right;
      return expr.op == Op::Add ? left + right : left - right;
    }
    case Op::Select:
    case Op::And:
    case Op::Or: return number_in(choose(expr));
    case Op::Intrinsic: return intrinsic(expr);
    case Op::Call: return number_in(call(expr));
    default: break;
  }
  if (!ir::is_binary(expr.op) || !is_countable(operand(0).type) || !is_countable(operand(1).type)) {
    evaluate_operands(expr);
    return Form::lost();
  }
  const Form left = number(operand(0));
  const Form right = number(operand(1));
  if (survey_ != nullptr && ir::is_comparison(expr.op)) survey_->note_comparison(expr.op, left, right);
  return ir::is_comparison(expr.op) ? arithmetic_.compare(expr.op, left, right)
                                    : arithmetic_.binary(expr.op, left, right, type);
}

Form Walker::intrinsic(const Expr& expr) {
  using ir::Intrinsic;
  std::vector<Form> operands;
  for (const Expr& operand : expr.operands) operands.push_back(number(operand));
  if (ir::has_hidden_effects(expr)) objects_.forget_memory();
  if (operands.empty() || !is_countable(expr.operands[0].type)) return Form::lost();
  const Type type = expr.operands[0].type;
  if (survey_ != nullptr && (expr.is(Intrinsic::min) || expr.is(Intrinsic::max))) {
    survey_->note_comparison(Op::Le, operands[0], operands[1]);
  }
  switch (expr.intrinsic()) {
    case Intrinsic::in_slice:
      return shared_.lengths == Lengths::Compact ? known_.unknown({0, kMaxIndex}) : Form::lost();
    case Intrinsic::min: return arithmetic_.extreme(false, operands[0], operands[1], type);
    case Intrinsic::max: return arithmetic_.extreme(true, operands[0], operands[1], type);
    case Intrinsic::count_ones:
    case Intrinsic::leading_zeros:
    case Intrinsic::trailing_zeros: return known_.unknown({0, type->bits()});
    case Intrinsic::add_overflows: return arithmetic_.is_outside(operands[0] + operands[1], type);
    case Intrinsic::sub_overflows: return arithmetic_.is_outside(operands[0] - operands[1], type);
    case Intrinsic::mul_overflows: return arithmetic_.is_outside(operands[0] * operands[1], type);
    // Another thread may make it false, whatever this one knows.
    case Intrinsic::whole_warp: return known_.choice({0, 1}, {when({below(0, operands[0])}, 1), when({}, 0)});
    default: return Form::lost();
  }
}

/// `Select`, `And` and `Or`.
Object* Walker::choose(const Expr& expr) {
  const Form condition = number(expr.operands[0]);
  const Constraints::Mark before = known_.mark();
  std::vector<Arrival> arrivals;
  for (const bool side : {true, false}) {
    if (known_.assume(within(condition, point(side ? 1 : 0)))) {
      const bool is_settled = expr.op == (side ? Op::Or : Op::And);
      Object* result = is_settled ? objects_.of_number(expr.type, side ? 1 : 0)
                                  : value(side ? expr.operands[1] : expr.operands.back());
      arrivals.push_back({known_.since(before), result});
    }
    known_.rewind(before);
  }
  if (arrivals.size() == 1) known_.assume(*arrivals[0].facts);
  return merge_arrivals(expr.type, arrivals);
}

Object* Walker::aggregate(const Expr& expr) {
  // An array that may index a grid keeps the value of each element.
  constexpr std::size_t kLongestIndex = 4;
  Object* whole = objects_.unknown(expr.type);
  if (!expr.type->is(TypeKind::Record)) {
    Interval elements = {kUnbounded, -kUnbounded};
    for (std::size_t i = 0; i < expr.operands.size(); ++i) {
      const Form element = number(expr.operands[i]);
      elements = hull(elements, known_.range(element));
      if (expr.operands.size() > kLongestIndex || !expr.operands[i].type->is_integer()) continue;
      whole->elements.emplace_back(i, objects_.of_number(expr.operands[i].type, element));
    }
    if (!expr.type->element()->is_integer()) return whole;
    elements = overlap(elements, values_of(expr.type->element()));
    if (!elements.is_empty()) whole->element_range = elements;
    return whole;
  }
  const Record& record = *expr.type->record;
  if (record.is_enum()) {
    const Wide tag = number_from(record.cases[expr.case_number()].tag, record.tag);
    Objects::add_part(whole, kTag, objects_.of_number(record.tag, tag));
  }
  for (std::size_t i = 0; i < expr.operands.size(); ++i) {
    Object* field = value(expr.operands[i]);
    if (!field->type->is(TypeKind::Never))
      Objects::add_part(whole, {PartKey::Kind::Field, expr.case_number(), i}, field);
  }
  return whole;
}

}  // namespace polyc::middle::ranges
