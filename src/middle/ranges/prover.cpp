#include "middle/ranges/prover.h"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace polyc::middle::ranges {
namespace {

constexpr int kMaxProofDepth = 6;
constexpr int kProofSteps = 160;
constexpr int kMaxConditionDepth = 10;
constexpr std::size_t kMaxTriedFacts = 8;
constexpr std::size_t kMaxSplitCases = 4;
/// A condition that asks for a longer slice than this comes from the bounds of a type, and would hardly ever hold.
constexpr Wide kMaxRequiredLength = power_of_two(20);
constexpr Wide kMaxRequiredScale = power_of_two(30);

/// Finds smaller goals that imply a goal `form >= 0`.
class Eliminator {
 public:
  explicit Eliminator(Constraints& known) : known_(known) {}

 protected:
  /// Gives `accept` each goal that a fact makes of `goal` by cancelling `term`, until it takes one.
  template <typename Accept>
  bool cancel(const Form& goal, const Term& term, const Accept& accept) {
    if (cancel_part(goal, term, term.product, 1, accept)) return true;
    if (term.is_linear()) return false;
    // A fact may be multiplied by what isn't negative: `row < rows` gives `row * n + n <= rows * n`.
    for (std::size_t i = 0; i < term.product.size() && term.product[i] != 0; ++i) {
      if (i != 0 && term.product[i] == term.product[i - 1]) continue;
      const Product factor = {term.product[i]};
      const Product rest = without_factor(term.product, i);
      if (known_.range(rest).low >= 0 && cancel_part(goal, term, factor, Form::of(Term{rest, 1}), accept)) return true;
      if (rest[1] == 0 || known_.range(factor).low < 0) continue;
      if (cancel_part(goal, term, rest, Form::of(factor[0]), accept)) return true;
    }
    return false;
  }

  /// `goal` with the bound of a factor of `term` that is worst for it, if the other factors aren't negative.
  std::optional<Form> with_bound(const Form& goal, const Term& term, std::size_t position) const {
    const Product rest = without_factor(term.product, position);
    if (known_.range(rest).low < 0) return std::nullopt;
    const Interval range = known_[term.product[position]].range;
    return goal - Form::of(term) + Form::of(Term{rest, term.scale}) * (term.scale > 0 ? range.low : range.high);
  }

  /// What must hold for the unwrapped form to stand in for a wrapped symbol: wrapping the other way only helps.
  static Form no_wrap(const SymbolInfo& info, const Term& term) {
    return term.scale > 0 ? info.wraps_into.high - *info.unwrapped : *info.unwrapped - info.wraps_into.low;
  }

  bool take_step() { return --steps_ >= 0; }

  Constraints& known_;
  int steps_ = kProofSteps;

 private:
  /// A fact, and what it was multiplied by.
  using Use = std::pair<const Form*, Product>;

  template <typename Accept>
  bool cancel_part(const Form& goal, const Term& term, const Product& part, const Form& multiplier,
                   const Accept& accept) {
    const auto use = [&](const Form& fact) {
      const std::int64_t scale = fact.scale_of(part);
      if (scale == 0 || (scale > 0) != (term.scale > 0)) return false;
      const Use made = {&fact, multiplier.is_constant() ? Product{} : multiplier.terms()[0].product};
      if (std::ranges::count(used_, made) != 0) return false;
      // Among integers, `a * goal + a - 1 >= 0` is enough.
      const Wide a = magnitude(scale);
      const Form smaller = goal * a + (a - 1) - fact * multiplier * magnitude(term.scale);
      if (smaller.is_lost()) return false;
      used_.push_back(made);
      const bool is_taken = accept(smaller.reduced());
      used_.pop_back();
      return is_taken;
    };
    const SymbolInfo& info = known_[part[0]];
    const std::size_t count = info.mentions.size();
    for (std::size_t back = 1; back <= std::min(count, kMaxTriedFacts) && steps_ > 0; ++back) {
      const Fact& fact = known_.fact(info.mentions[count - back]);
      if (!fact.is_nonzero && use(fact.form)) return true;
    }
    return steps_ > 0 && std::ranges::any_of(info.definition, use);
  }

  std::vector<Use> used_;
};

class Prover : Eliminator {
 public:
  using Eliminator::Eliminator;

  /// Short proofs are sought first, so that one blind alley can't use up the budget.
  bool prove(const Form& goal) {
    for (const int depth : {1, 3, kMaxProofDepth}) {
      was_cut_ = false;
      steps_ = kProofSteps;
      if (prove(goal, depth)) return true;
      if (!was_cut_) break;
    }
    return false;
  }

 private:
  bool prove(const Form& goal, int depth) {
    const Interval range = known_.range(goal);
    if (range.low >= 0) return true;
    if (range.high < 0 || goal.is_lost()) return false;
    was_cut_ |= depth == 0;
    if (depth == 0 || !take_step()) return false;

    // A term that has had its turn is left alone below, or every order of the same steps would be tried.
    const std::size_t outer = passed_.size();
    const bool is_proved = std::ranges::any_of(goal.terms(), [&](const Term& term) {
      if (std::ranges::count(passed_, term.product) != 0) return false;
      if (eliminate(goal, term, depth - 1)) return true;
      passed_.push_back(term.product);
      return false;
    });
    passed_.resize(outer);
    return is_proved;
  }

  bool eliminate(const Form& goal, const Term& term, int depth) {
    if (cancel(goal, term, [&](const Form& smaller) { return prove(smaller, depth); })) return true;
    if (!term.is_linear()) {
      for (std::size_t i = 0; i < term.product.size() && term.product[i] != 0; ++i) {
        const auto smaller = with_bound(goal, term, i);
        if (smaller && prove(*smaller, depth)) return true;
      }
      return false;
    }
    const Symbol symbol = term.product[0];
    const SymbolInfo& info = known_[symbol];
    if (info.unwrapped)
      return prove_anew(no_wrap(info, term), depth) && prove(goal.with(symbol, *info.unwrapped), depth);
    if (info.cases.empty() || info.cases.size() > kMaxSplitCases) return false;
    return std::ranges::all_of(info.cases, [&](const Case& one) {
      const Constraints::Mark mark = known_.mark();
      const bool holds = !known_.assume(*one.facts) || prove_anew(goal.with(symbol, one.value), depth);
      known_.rewind(mark);
      return holds;
    });
  }

  bool prove_anew(const Form& goal, int depth) {
    std::vector<Product> outer = std::exchange(passed_, {});
    const bool is_proved = prove(goal, depth);
    passed_ = std::move(outer);
    return is_proved;
  }

  std::vector<Product> passed_;
  bool was_cut_ = false;
};

class ConditionFinder : Eliminator {
 public:
  using Eliminator::Eliminator;

  /// Adds to `conditions` only if it succeeds.
  bool find(const Form& goal, int depth = kMaxConditionDepth) {
    if (goal.is_lost() || known_.range(goal).high < 0 || depth == 0 || !take_step()) return false;
    if (proves(known_, Fact{goal})) return true;
    const auto varying =
        std::ranges::find_if(goal.terms(), [&](const Term& term) { return unnamed_factor(term).has_value(); });
    if (varying != goal.terms().end()) return eliminate(goal, *varying, depth - 1);
    if (goal.constant() < -kMaxRequiredLength) return false;
    // Such as `u32::MAX * width <= length`, for a row whose number is loaded. It would spoil the loop's whole test.
    if (std::ranges::any_of(goal.terms(), [](const Term& term) { return term.scale < -kMaxRequiredScale; }))
      return false;
    conditions.push_back(goal.reduced());
    return true;
  }

  std::vector<Form> conditions;

 private:
  std::optional<std::size_t> unnamed_factor(const Term& term) const {
    for (std::size_t i = 0; i < term.product.size() && term.product[i] != 0; ++i) {
      if (known_[term.product[i]].name == nullptr) return i;
    }
    return std::nullopt;
  }

  bool eliminate(const Form& goal, const Term& term, int depth) {
    if (const auto factor = signed_factor(term)) return find_given(*factor, goal, depth + 1);
    if (cancel(goal, term, [&](const Form& smaller) { return find(smaller, depth); })) return true;
    const std::size_t position = *unnamed_factor(term);
    const Symbol symbol = term.product[position];
    const SymbolInfo& info = known_[symbol];
    const Product rest = without_factor(term.product, position);
    const std::size_t kept = conditions.size();
    if (info.unwrapped && known_.range(rest).low >= 0) {
      const Form scale = term.is_linear() ? Form(term.scale) : Form::of(Term{rest, term.scale});
      if (find(no_wrap(info, term), depth) && find(goal - Form::of(term) + scale * *info.unwrapped, depth)) return true;
    } else if (term.is_linear() && !info.cases.empty() && info.cases.size() <= kMaxSplitCases) {
      if (std::ranges::all_of(info.cases, [&](const Case& one) { return find_in(one, goal, symbol, depth); }))
        return true;
    }
    conditions.resize(kept);
    const auto smaller = with_bound(goal, term, position);
    return smaller && find(*smaller, depth);
  }

  /// A named factor that may be negative, such as an `i32` that is the width of a picture.
  std::optional<Form> signed_factor(const Term& term) const {
    if (term.is_linear()) return std::nullopt;
    const auto found = std::ranges::find_if(term.product, [&](Symbol factor) {
      return factor != 0 && known_[factor].name != nullptr && known_[factor].range.low < 0;
    });
    return found == term.product.end() ? std::nullopt : std::optional(Form::of(*found));
  }

  /// With one more condition, which may be relied on.
  bool find_given(const Form& condition, const Form& goal, int depth) {
    const Constraints::Mark mark = known_.mark();
    const bool is_found = known_.assume(Fact{condition}) && find(goal, depth);
    known_.rewind(mark);
    if (is_found) conditions.push_back(condition);
    return is_found;
  }

  bool find_in(const Case& one, const Form& goal, Symbol symbol, int depth) {
    const Constraints::Mark mark = known_.mark();
    const bool is_found = !known_.assume(*one.facts) || find(goal.with(symbol, one.value), depth);
    known_.rewind(mark);
    return is_found;
  }
};

}  // namespace

bool proves(Constraints& known, const Fact& goal) {
  if (!goal.is_nonzero) return Prover(known).prove(goal.form.reduced());
  return known.is_plainly_nonzero(goal.form) || proves(known, below(0, goal.form)) ||
         proves(known, below(goal.form, 0));
}

bool proves(Constraints& known, const Facts& goals) {
  return std::ranges::all_of(goals, [&](const Fact& goal) { return proves(known, goal); });
}

std::optional<std::vector<Form>> find_conditions(Constraints& known, const Form& goal) {
  ConditionFinder finder(known);
  if (!finder.find(goal)) return std::nullopt;
  return std::move(finder.conditions);
}

}  // namespace polyc::middle::ranges
