// The machine's operations, as forms. A form is *exact* if it is the value, and *modular* if the value is the form
// wrapped into its type. Operands and results here are exact, unless they are said not to be.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "base/ir/ir.h"
#include "middle/ranges/constraints.h"

namespace polyc::middle::ranges {

class Arithmetic {
 public:
  explicit Arithmetic(Constraints& known) : known_(known) {}

  Form unknown(Type type) { return known_.unknown(values_of(type)); }
  Form exact(const Form& modular, Type type);
  /// The same value with no product in it, so that what is computed from it stays small.
  Form linear(const Form& form, Type type);

  /// For `Div` up to `Shr`. The result is modular.
  Form binary(ir::Op op, const Form& a, const Form& b, Type type);
  Form extreme(bool is_max, const Form& a, const Form& b, Type type);

  // These give 1 or 0.
  Form compare(ir::Op op, const Form& a, const Form& b);
  Form is_outside(const Form& form, Type type);

 private:
  enum class Kind : std::uint8_t { Wrap, Name, Floor, Quotient, Rest, Remainder, And, Or, Xor, Shl, Shr, Min, Max };

  /// The one symbol for this operation on these operands. `define(form, info)` describes it the first time.
  template <typename Define>
  Form result(Kind kind, const Form& a, const Form& b, Type type, const Define& define);
  Form result(Kind kind, const Form& a, const Form& b, Type type);
  /// `form`, which is in `range` here.
  Form bounded(const Form& form, Interval range);
  bool is_natural(const Form& form);

  Form floor(const Form& a, const Form& b, Type type);
  Form divide(const Form& a, const Form& b, Type type);
  Form remainder(const Form& a, const Form& b, Type type);
  Form shift(ir::Op op, const Form& a, const Form& amount, Type type);
  Form bitwise(ir::Op op, const Form& a, const Form& b, Type type);
  Form test(const Fact& fact);
  Form is_zero(const Form& form);

  Constraints& known_;
  std::map<std::tuple<Kind, Wide, Form, Form>, Symbol> results_;
};

}  // namespace polyc::middle::ranges
