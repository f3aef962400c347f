// Small polynomials over mathematical integers, such as `row * n + col - 1`. Nothing here wraps.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>

#include "middle/ranges/interval.h"

namespace polyc::middle::ranges {

/// An integer that the program computed or was given, and that never changes. Later ones have higher numbers.
using Symbol = std::uint32_t;

/// Its factors, latest first, and then zeros.
using Product = std::array<Symbol, 3>;

struct Term {
  Product product{};
  std::int64_t scale = 0;

  bool is_linear() const { return product[1] == 0; }
  auto operator<=>(const Term&) const = default;
};

/// One that has grown too large is *lost*: it may be any number, and so is all that is computed from it.
class Form {
 public:
  static constexpr std::size_t kMaxTerms = 6;

  Form() = default;
  Form(Wide constant);  // A constant is a form, so that `a - b - 1` can be written.
  static Form of(Symbol symbol) { return of(Term{{symbol}, 1}); }
  static Form of(Term term);
  static Form lost();

  bool is_lost() const { return is_lost_; }
  bool is_constant() const { return count_ == 0 && !is_lost_; }
  bool is_linear() const;
  Wide constant() const { return constant_; }
  /// By falling product.
  std::span<const Term> terms() const { return {terms_.data(), count_}; }
  /// Zero if there is no such term.
  std::int64_t scale_of(const Product& product) const;
  /// The term of a form that is `scale * symbol + constant`.
  const Term* single() const { return count_ == 1 && terms_[0].is_linear() ? terms_.data() : nullptr; }
  /// With `value` for the term that is `symbol` alone.
  Form with(Symbol symbol, const Form& value) const;
  /// A form with the smallest scales that is at least zero exactly when this one is.
  Form reduced() const;

  friend Form operator+(const Form& a, const Form& b);
  friend Form operator*(const Form& a, const Form& b);
  friend Form operator-(const Form& a, const Form& b) { return a + b.scaled(-1); }
  /// A lost form equals none.
  bool is(const Form& other) const { return !is_lost_ && *this == other; }
  auto operator<=>(const Form&) const = default;

 private:
  Form scaled(Wide factor) const;

  std::uint8_t count_ = 0;
  bool is_lost_ = false;
  Wide constant_ = 0;
  std::array<Term, kMaxTerms> terms_{};
};

/// `product` less its factor at `position`.
Product without_factor(Product product, std::size_t position);

}  // namespace polyc::middle::ranges
