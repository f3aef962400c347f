#include "middle/ranges/constraints.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace polyc::middle::ranges {
namespace {

// These bound the time that one assumption, or one branch, can take. Forgetting is always sound.
constexpr std::size_t kMaxCarriedFacts = 128;
constexpr std::size_t kMaxSearchedMentions = 16;
constexpr int kMaxFollowedCases = 64;

/// One that only bounds a symbol is kept in that symbol's interval.
bool is_indexed(const Fact& fact) { return fact.is_nonzero || fact.form.single() == nullptr; }

}  // namespace

Symbol Constraints::add(Interval range) {
  symbols_.push_back({.range = range});
  return static_cast<Symbol>(symbols_.size() - 1);
}

Form Constraints::choice(Interval range, std::vector<Case> cases) {
  const Symbol symbol = add(range);
  symbols_[symbol].cases = std::move(cases);
  return Form::of(symbol);
}

Interval Constraints::range(const Product& product) const {
  if (product[0] == 0) return point(1);
  Interval result = symbols_[product[0]].range;
  for (std::size_t i = 1; i < product.size() && product[i] != 0; ++i) result = result * symbols_[product[i]].range;
  return result;
}

Interval Constraints::range(const Form& form) const {
  if (form.is_lost()) return {};
  Interval sum = point(form.constant());
  for (const Term& term : form.terms()) {
    const Interval part = range(term.product);
    if (magnitude(term.scale) != 1) {
      sum = sum + part * point(term.scale);
    } else {
      sum = sum + (term.scale > 0 ? part : Interval{-part.high, -part.low});
    }
  }
  return sum;
}

bool Constraints::assume(const Facts& facts) {
  return std::ranges::all_of(facts, [&](const Fact& fact) { return assume(fact); });
}

bool Constraints::assume(const Fact& fact) {
  if (fact.form.is_lost()) return true;
  if (fact.is_nonzero) return assume_nonzero(fact.form);
  const Form form = fact.form.reduced();
  const Interval whole = range(form);
  if (whole.low >= 0 || whole.high < 0) return whole.low >= 0;
  record({form});
  for (const Term& term : form.terms()) {
    if (!term.is_linear()) continue;
    const Wide rest = range(form - Form::of(term)).high;
    if (rest == kUnbounded) continue;
    const Wide bound = floor_div(rest, magnitude(term.scale));
    if (!narrow(term.product[0], term.scale > 0 ? Interval{.low = -bound} : Interval{.high = bound})) return false;
  }
  return true;
}

bool Constraints::assume_nonzero(const Form& form) {
  const Interval whole = range(form);
  if (whole.low > 0 || whole.high < 0) return true;
  if (whole.low == 0) return assume(below(0, form));
  if (whole.high == 0) return assume(below(form, 0));
  record({form, true});
  const Term* term = form.single();
  return term == nullptr || magnitude(term->scale) != 1 ||
         follow_only_case(term->product[0], -form.constant() * term->scale);
}

bool Constraints::is_plainly_nonzero(const Form& form) const {
  const Interval whole = range(form);
  if (whole.low > 0 || whole.high < 0) return true;
  if (form.terms().empty()) return false;
  const Form negated = Form() - form;
  const auto latest = symbols_[form.terms()[0].product[0]].mentions | std::views::reverse;
  return std::ranges::any_of(latest | std::views::take(kMaxSearchedMentions), [&](std::uint32_t number) {
    return facts_[number].is_nonzero && (facts_[number].form.is(form) || facts_[number].form.is(negated));
  });
}

bool Constraints::is_steady(const Form& form) const {
  const auto is_named = [&](Symbol symbol) { return symbol == 0 || symbols_[symbol].name != nullptr; };
  const Term* const only = form.single();
  const Form* const unwrapped = only != nullptr ? symbols_[only->product[0]].unwrapped.get() : nullptr;
  return std::ranges::all_of((unwrapped != nullptr ? *unwrapped : form).terms(),
                             [&](const Term& term) { return std::ranges::all_of(term.product, is_named); });
}

void Constraints::record(const Fact& fact) {
  const auto number = static_cast<std::uint32_t>(facts_.size());
  facts_.push_back({fact.form, fact.is_nonzero, depth_ != 0});
  if (!is_indexed(fact)) return;
  for (const Term& term : fact.form.terms()) {
    std::vector<std::uint32_t>& mentions = symbols_[term.product[0]].mentions;
    if (mentions.empty() || mentions.back() != number) mentions.push_back(number);
  }
}

bool Constraints::narrow(Symbol symbol, Interval range) {
  Interval& current = symbols_[symbol].range;
  const Interval narrowed = overlap(current, range);
  if (narrowed == current) return true;
  if (narrowed.is_empty()) return false;
  narrowings_.push_back({symbol, std::exchange(current, narrowed)});
  return follow_only_case(symbol, std::nullopt);
}

/// This is how a `bool` or a tag that is tested gives back the facts from where it was made.
bool Constraints::follow_only_case(Symbol symbol, std::optional<Wide> excluded) {
  const SymbolInfo& info = symbols_[symbol];
  if (depth_ == 0) steps_ = 0;
  if (info.cases.empty() || ++steps_ > kMaxFollowedCases) return true;
  const Case* only = nullptr;
  for (const Case& one : info.cases) {
    const Interval values = overlap(range(one.value), info.range);
    if (values.is_empty() || (excluded && values == point(*excluded))) continue;
    if (only != nullptr) return true;
    only = &one;
  }
  if (only == nullptr) return false;
  ++depth_;
  const bool is_possible = assume(*only->facts) && assume_equal(Form::of(symbol), only->value);
  --depth_;
  return is_possible;
}

void Constraints::rewind(Mark mark) {
  for (; narrowings_.size() > mark.narrowings; narrowings_.pop_back()) {
    symbols_[narrowings_.back().symbol].range = narrowings_.back().before;
  }
  for (; facts_.size() > mark.facts; facts_.pop_back()) {
    for (const Term& term : facts_.back().form.terms()) {
      std::vector<std::uint32_t>& mentions = symbols_[term.product[0]].mentions;
      if (!mentions.empty() && mentions.back() == facts_.size() - 1) mentions.pop_back();
    }
  }
}

std::shared_ptr<const Facts> Constraints::since(Mark mark) const {
  Facts latest;
  for (std::size_t i = facts_.size() - std::min(facts_.size() - mark.facts, kMaxCarriedFacts); i < facts_.size(); ++i) {
    if (!facts_[i].is_derived) latest.push_back(facts_[i]);
  }
  return std::make_shared<const Facts>(std::move(latest));
}

}  // namespace polyc::middle::ranges
