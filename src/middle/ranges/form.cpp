#include "middle/ranges/form.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>

namespace polyc::middle::ranges {
namespace {

constexpr unsigned kMaxConstantBits = 100;

bool is_scale(Wide number) { return magnitude(number) <= std::numeric_limits<std::int64_t>::max(); }

Form product_of(const Term& a, const Term& b) {
  std::array<Symbol, 2 * Product{}.size()> factors{};
  std::ranges::merge(a.product, b.product, factors.begin(), std::greater());
  const Wide scale = Wide{a.scale} * b.scale;
  if (factors[Product{}.size()] != 0 || !is_scale(scale)) return Form::lost();
  return Form::of(Term{{factors[0], factors[1], factors[2]}, static_cast<std::int64_t>(scale)});
}

}  // namespace

Form::Form(Wide constant) : is_lost_(magnitude(constant) >= power_of_two(kMaxConstantBits)) {
  if (!is_lost_) constant_ = constant;
}

Form Form::of(Term term) {
  if (term.product[0] == 0) return term.scale;
  Form form;
  if (term.scale != 0) form.terms_[form.count_++] = term;
  return form;
}

Form Form::lost() { return kUnbounded; }

bool Form::is_linear() const { return std::ranges::all_of(terms(), &Term::is_linear); }

std::int64_t Form::scale_of(const Product& product) const {
  for (const Term& term : terms()) {
    if (term.product == product) return term.scale;
  }
  return 0;
}

Form Form::with(Symbol symbol, const Form& value) const {
  return *this + (value - of(symbol)).scaled(scale_of({symbol}));
}

Form Form::reduced() const {
  std::int64_t common = 0;
  for (const Term& term : terms()) common = std::gcd(common, term.scale);
  if (common <= 1) return *this;
  Form result = *this;
  result.constant_ = floor_div(constant_, common);
  for (std::size_t i = 0; i < count_; ++i) result.terms_[i].scale /= common;
  return result;
}

Form Form::scaled(Wide factor) const {
  if (factor == 0) return {};
  if (is_lost_ || bit_count(magnitude(factor)) + bit_count(magnitude(constant_)) > kMaxConstantBits) return lost();
  if (count_ != 0 && !is_scale(factor)) return lost();
  Form result = *this;
  result.constant_ *= factor;
  for (std::size_t i = 0; i < count_; ++i) {
    const Wide scale = terms_[i].scale * factor;
    if (!is_scale(scale)) return lost();
    result.terms_[i].scale = static_cast<std::int64_t>(scale);
  }
  return result;
}

Form operator+(const Form& a, const Form& b) {
  Form sum(a.constant_ + b.constant_);
  if (a.is_lost_ || b.is_lost_ || sum.is_lost_) return Form::lost();
  const Term* left = a.terms_.data();
  const Term* right = b.terms_.data();
  const Term* const left_end = left + a.count_;
  const Term* const right_end = right + b.count_;
  while (left != left_end || right != right_end) {
    Term next;
    if (left != left_end && right != right_end && left->product == right->product) {
      const Wide scale = Wide{left->scale} + right->scale;
      if (!is_scale(scale)) return Form::lost();
      next = {left->product, static_cast<std::int64_t>(scale)};
      ++left;
      ++right;
    } else {
      next = right == right_end || (left != left_end && left->product > right->product) ? *left++ : *right++;
    }
    if (next.scale == 0) continue;
    if (sum.count_ == Form::kMaxTerms) return Form::lost();
    sum.terms_[sum.count_++] = next;
  }
  return sum;
}

Form operator*(const Form& a, const Form& b) {
  if (a.is_lost_ || b.is_lost_) return Form::lost();
  if (a.count_ == 0) return b.scaled(a.constant_);
  Form product = a.scaled(b.constant_);
  for (const Term& right : b.terms()) {
    product = product + Form::of(right).scaled(a.constant_);
    for (const Term& left : a.terms()) product = product + product_of(left, right);
  }
  return product;
}

Product without_factor(Product product, std::size_t position) {
  for (; position + 1 < product.size(); ++position) product[position] = product[position + 1];
  product.back() = 0;
  return product;
}

}  // namespace polyc::middle::ranges
