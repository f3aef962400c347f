// What each kind of check asks.
#include <algorithm>

#include "middle/ranges/prover.h"
#include "middle/ranges/walker.h"

namespace polyc::middle::ranges {
namespace {

using ir::CheckKind;

struct Demand {
  Facts enough;   ///< The check passes if these hold.
  Facts implied;  ///< These hold if it has passed.
};

Demand exactly(const Facts& facts) { return {facts, facts}; }

Demand tag_demand(Constraints& known, const ir::Stmt& check, const Form& tag) {
  std::vector<Wide> valid;
  for (const ir::Expr& value : check.arms[0].values) valid.push_back(number_from(value.bits(), value.type));
  if (valid.empty()) return {{Fact{-1}}, {}};
  std::ranges::sort(valid);
  const auto has_gap = [](Wide a, Wide b) { return b != a + 1; };
  const auto first = std::min(std::ranges::lower_bound(valid, known.range(tag).low), valid.end() - 1);
  const auto last = std::min(std::adjacent_find(first, valid.end(), has_gap), valid.end() - 1);
  return {within(tag, {*first, *last}), within(tag, {valid.front(), valid.back()})};
}

Demand division_demand(Constraints& known, const Form& dividend, const Form& divisor, Type type) {
  const Facts is_positive = {below(0, divisor)};
  if (type->is_unsigned()) return exactly(is_positive);
  const Facts is_nonzero = {differs(divisor, 0)};
  const bool is_safe = proves(known, is_nonzero) &&
                       (proves(known, differs(divisor, -1)) || proves(known, differs(dividend, values_of(type).low)));
  return {is_safe ? Facts{} : is_positive, is_nonzero};
}

Demand demand_of(Constraints& known, const ir::Stmt& check, const std::vector<Form>& operands) {
  const Type type = check.operands[0].type;
  switch (check.check) {
    case CheckKind::Index: return exactly({below(operands[0], operands[1])});
    case CheckKind::Range: return exactly({at_most(operands[0], operands[1]), at_most(operands[1], operands[2])});
    case CheckKind::Division:
    case CheckKind::Remainder: return division_demand(known, operands[0], operands[1], type);
    case CheckKind::Add: return exactly(within(operands[0] + operands[1], values_of(type)));
    case CheckKind::Sub: return exactly(within(operands[0] - operands[1], values_of(type)));
    case CheckKind::Mul: return exactly(within(operands[0] * operands[1], values_of(type)));
    case CheckKind::Neg: return exactly(within(Form() - operands[0], values_of(type)));
    case CheckKind::Shift: return exactly(within(operands[1], {0, type->bits() - 1}));
    case CheckKind::Tag: break;
  }
  return tag_demand(known, check, operands[0]);
}

}  // namespace

bool Walker::walk_check(const ir::Stmt& stmt) {
  std::vector<Form> operands;
  for (const ir::Expr& operand : stmt.operands) operands.push_back(number(operand));
  if (survey_ != nullptr && stmt.check == CheckKind::Index) survey_->note_index(operands[0], operands[1]);
  const Demand demand = demand_of(known_, stmt, operands);
  if (proposals_ != nullptr) {
    // With nothing assumed, no condition compares one slice's length with another's just because it was indexed first.
    if (frame_->is_copyable) propose_conditions(stmt, demand.enough);
    return true;
  }
  if (shared_.lengths == Lengths::Any) {
    bool& holds = shared_.findings.check_holds.try_emplace(&stmt, true).first->second;
    holds = holds && proves(known_, demand.enough);
  }
  return known_.assume(demand.implied);
}

void Walker::propose_conditions(const ir::Stmt& check, const Facts& goals) {
  std::vector<Form> forms;
  for (const Fact& goal : goals) {
    const auto found = ranges::find_conditions(known_, goal.form);
    if (!found) return;
    forms.insert(forms.end(), found->begin(), found->end());
  }
  if (forms.empty()) return;
  proposals_->checks.insert(&check);
  proposals_->forms.insert(proposals_->forms.end(), forms.begin(), forms.end());
}

}  // namespace polyc::middle::ranges
