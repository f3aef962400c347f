// What is known of the symbols at one point of a walk. Facts are added on the way into a branch, and taken back after
// it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "base/ir/ir.h"
#include "middle/ranges/form.h"

namespace polyc::middle::ranges {

/// `form >= 0`, or `form != 0`.
struct Fact {
  Form form;
  bool is_nonzero = false;
  bool is_derived = false;  ///< It came with an earlier fact, and will again.
};
using Facts = std::vector<Fact>;

inline Fact at_most(const Form& small, const Form& large) { return {large - small}; }
inline Fact below(const Form& small, const Form& large) { return {large - small - 1}; }
inline Fact differs(const Form& a, const Form& b) { return {a - b, true}; }
inline Facts within(const Form& form, Interval range) { return {at_most(range.low, form), at_most(form, range.high)}; }

/// One way in which a symbol may have got its value, and what held then.
struct Case {
  Form value;
  std::shared_ptr<const Facts> facts;
};

inline Case when(Facts facts, const Form& value) { return {value, std::make_shared<const Facts>(std::move(facts))}; }

/// All but `range` and `mentions` holds on every path that has the symbol.
struct SymbolInfo {
  Interval range;
  std::vector<Form> definition;  ///< Each is at least zero.
  std::vector<Case> cases;       ///< If there are any, one of them is true.
  /// The symbol is this, wrapped into `wraps_into`.
  std::unique_ptr<Form> unwrapped;
  Interval wraps_into;
  const ir::Expr* name = nullptr;       ///< What gives the value, before a loop that is being hoisted from.
  std::vector<std::uint32_t> mentions;  ///< The facts with a term whose latest factor it is.
};

class Constraints {
 public:
  struct Mark {
    std::size_t facts = 0;
    std::size_t narrowings = 0;
  };

  Constraints() : symbols_(1) {}

  Symbol add(Interval range);
  Form unknown(Interval range) { return Form::of(add(range)); }
  /// A symbol that has one of the values of `cases`.
  Form choice(Interval range, std::vector<Case> cases);
  SymbolInfo& operator[](Symbol symbol) { return symbols_[symbol]; }
  const Fact& fact(std::uint32_t number) const { return facts_[number]; }

  Interval range(const Product& product) const;
  Interval range(const Form& form) const;

  /// False if that contradicts what is known, so that no run comes here.
  bool assume(const Fact& fact);
  bool assume(const Facts& facts);
  bool assume_equal(const Form& a, const Form& b) { return assume(at_most(a, b)) && assume(at_most(b, a)); }
  /// Whether the intervals, or a fact that says just this, show it.
  bool is_plainly_nonzero(const Form& form) const;
  /// Whether it is made of named symbols alone, and so is the same throughout the loop that is being hoisted from.
  bool is_steady(const Form& form) const;

  Mark mark() const { return {facts_.size(), narrowings_.size()}; }
  void rewind(Mark mark);
  /// The latest of the facts that were assumed after `mark`.
  std::shared_ptr<const Facts> since(Mark mark) const;

 private:
  struct Narrowing {
    Symbol symbol = 0;
    Interval before;
  };

  void record(const Fact& fact);
  bool assume_nonzero(const Form& form);
  bool narrow(Symbol symbol, Interval range);
  bool follow_only_case(Symbol symbol, std::optional<Wide> excluded);

  std::deque<SymbolInfo> symbols_;
  std::deque<Fact> facts_;
  std::vector<Narrowing> narrowings_;
  int depth_ = 0;  ///< Of the cases that are being followed.
  int steps_ = 0;
};

}  // namespace polyc::middle::ranges
