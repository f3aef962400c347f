#include "front/borrow/place.h"
#include "base/ir/slice_patterns.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

namespace polyc::borrow {
namespace {

using ir::Expr;
using ir::Op;

bool steps_overlap(const Expr& a, const Expr& b) {
  if (a.op == Op::Deref || is_dynamic(a) || is_dynamic(b)) return true;
  if (a.op == Op::Field) return a.field() == b.field() && a.case_number() == b.case_number();
  return ir::may_share_element(a, b);
}

std::string field_name(const Expr& step) {
  const Type owner = step.base().type;
  if (!owner->is(TypeKind::Adt)) return std::to_string(step.field());
  return owner->def->as<AdtDef>()->case_numbered(step.case_number())->fields[step.field()].name;
}

}  // namespace

Place::Place(const Expr& expr) : root(&expr) {
  while (root->op == Op::Move || (root->is_place() && !root->operands.empty())) {
    if (root->op != Op::Move) steps.push_back(root);
    root = root->operands.data();
  }
  std::ranges::reverse(steps);
}

bool Place::is_static() const {
  return root->op == Op::Item && root->function == nullptr && root->instance->def->as<ConstDef>()->is_static;
}

bool Place::is_indexed() const {
  return std::ranges::any_of(steps, [](const Expr* step) { return is_dynamic(*step); });
}

std::optional<std::size_t> Place::range_step() const {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i]->op == Op::Subslice && is_dynamic(*steps[i])) return i;
  }
  return std::nullopt;
}

Span Place::written_span() const {
  Span span = root->span;
  for (const Expr* step : steps) {
    if (step->span.begin <= span.begin && span.end <= step->span.end) span = step->span;
  }
  return span;
}

std::size_t Place::derefs(std::size_t first) const {
  std::size_t count = 0;
  for (std::size_t i = first; i < steps.size(); ++i) count += steps[i]->op == Op::Deref ? 1 : 0;
  return count;
}

bool Place::is_behind_shared_reference() const {
  return std::ranges::any_of(steps, [](const Expr* step) { return is_shared_deref(*step); });
}

Place Place::prefix(std::size_t length) const {
  Place shorter = *this;
  shorter.steps.resize(length);
  return shorter;
}

bool is_dynamic(const Expr& step) {
  return step.op == Op::Index || (step.op == Op::Subslice && !step.is_rest() && !step.type->is(TypeKind::Array));
}

bool is_shared_deref(const Expr& step) { return step.op == Op::Deref && !step.operand().type->is_mutable; }

bool overlap(const Place& a, const Place& b) {
  for (std::size_t i = 0; i < std::min(a.steps.size(), b.steps.size()); ++i) {
    if (!steps_overlap(*a.steps[i], *b.steps[i])) return false;
    // What follows a sub-slice counts from another start.
    if (a.steps[i]->op == Op::Subslice || b.steps[i]->op == Op::Subslice) return true;
  }
  return true;
}

bool covers(const Place& outer, const Place& inner) {
  if (outer.steps.size() > inner.steps.size()) return false;
  for (std::size_t i = 0; i < outer.steps.size(); ++i) {
    const Expr& step = *outer.steps[i];
    if (is_dynamic(step) || step.op != inner.steps[i]->op || !steps_overlap(step, *inner.steps[i])) return false;
    const bool picks_elements = step.op == Op::Element || step.op == Op::Subslice;
    if (picks_elements && (is_dynamic(*inner.steps[i]) || !ir::has_all_elements(step, *inner.steps[i]))) return false;
  }
  return true;
}

std::optional<std::size_t> capture_step(const Subject& subject, const Place& place) {
  if (subject.closure() == nullptr || !place.is_local() || place.local() != Subject::kClosureSelf) return std::nullopt;
  const std::size_t step = place.root->type->is(TypeKind::Ref) ? 1 : 0;
  return step < place.steps.size() ? std::optional(step) : std::nullopt;
}

std::string describe(const Subject& subject, const Place& place, const std::string& fallback) {
  std::string text;
  std::size_t next = 0;
  if (const auto capture = capture_step(subject, place)) {
    text = subject.closure()->capture_names[place.steps[*capture]->field()];
    next = *capture + 1;
    if (next < place.steps.size() && place.steps[next]->op == Op::Deref) ++next;
  } else if (place.is_local()) {
    text = subject.local(place.local()).name;
  } else if (place.root->function == nullptr && place.root->instance) {
    text = place.root->instance->def->name;
  }
  if (text.empty()) return fallback;

  // A field or index dereferences by itself, so only the last dereferences are written.
  std::size_t stars = 0;
  for (; next < place.steps.size(); ++next) {
    const Expr& step = *place.steps[next];
    stars = step.op == Op::Deref ? stars + 1 : 0;
    if (step.op == Op::Field) text += "." + field_name(step);
    if (step.op == Op::Index) text += "[_]";
    if (step.op == Op::Element || step.op == Op::Subslice) text += "[..]";
  }
  return fmt::format("`{}{}`", std::string(stars, '*'), text);
}

}  // namespace polyc::borrow
