#include "middle/ranges/arithmetic.h"

#include <algorithm>
#include <memory>

#include "middle/ranges/prover.h"

namespace polyc::middle::ranges {

using ir::Op;

template <typename Define>
Form Arithmetic::result(Kind kind, const Form& a, const Form& b, Type type, const Define& define) {
  if (a.is_lost() || b.is_lost()) return unknown(type);
  // The largest value tells integer types apart as far as arithmetic does.
  const auto [entry, is_new] = results_.try_emplace({kind, values_of(type).high, a, b});
  if (is_new) {
    entry->second = known_.add(values_of(type));
    define(Form::of(entry->second), known_[entry->second]);
  }
  return Form::of(entry->second);
}

Form Arithmetic::result(Kind kind, const Form& a, const Form& b, Type type) {
  return result(kind, a, b, type, [](const Form&, SymbolInfo&) {});
}

Form Arithmetic::bounded(const Form& form, Interval range) {
  if (range.is_point()) return range.low;
  known_.assume(within(form, range));
  return form;
}

bool Arithmetic::is_natural(const Form& form) { return proves(known_, at_most(0, form)); }

Form Arithmetic::exact(const Form& modular, Type type) {
  if (modular.is_lost()) return unknown(type);
  const Interval all = values_of(type);
  const Interval range = known_.range(modular);
  if (all.holds(range)) return range.is_point() ? Form(range.low) : modular;

  const Wide modulus = all.high - all.low + 1;
  if (range.low > -kUnbounded) {
    const Form moved = modular - floor_div(range.low - all.low, modulus) * modulus;
    if (all.holds(known_.range(moved))) return moved;
  }
  // Adding the largest unsigned value is a way to subtract one.
  const Form nearest = modular - floor_div(modular.constant() + modulus / 2, modulus) * modulus;
  if (proves(known_, within(nearest, all))) return nearest;
  return result(Kind::Wrap, nearest, 0, type, [&](const Form&, SymbolInfo& info) {
    info.unwrapped = std::make_unique<Form>(nearest);
    info.wraps_into = all;
  });
}

Form Arithmetic::linear(const Form& form, Type type) {
  if (form.is_linear()) return form;
  const auto define = [&](const Form& name, SymbolInfo& info) { info.definition = {name - form, form - name}; };
  return bounded(result(Kind::Name, form, 0, type, define), known_.range(form));
}

Form Arithmetic::binary(Op op, const Form& a, const Form& b, Type type) {
  switch (op) {
    case Op::Div: return divide(a, b, type);
    case Op::Rem: return remainder(a, b, type);
    case Op::Shl:
    case Op::Shr: return shift(op, a, b, type);
    default: return bitwise(op, a, b, type);
  }
}

/// For a positive `b`.
Form Arithmetic::floor(const Form& a, const Form& b, Type type) {
  if (b.is(1)) return a;
  const Form quotient = result(Kind::Floor, a, b, type, [&](const Form& q, SymbolInfo& info) {
    info.definition = {a - q * b, q * b + b - 1 - a};
    if (type->is_unsigned() && !b.is_constant()) info.definition.push_back(a - q);
  });
  const Interval dividend = overlap(known_.range(a), values_of(type));
  const Interval divisor = known_.range(b);
  const Wide least = std::max<Wide>(divisor.low, 1);
  const Wide most = std::max(divisor.high, least);
  return bounded(quotient, {floor_div(dividend.low, dividend.low < 0 ? least : most),
                            floor_div(dividend.high, dividend.high < 0 ? most : least)});
}

Form Arithmetic::divide(const Form& a, const Form& b, Type type) {
  if (type->is_unsigned() || (is_natural(a) && is_natural(b))) return floor(a, b, type);
  const Form quotient = result(Kind::Quotient, a, b, type);
  const Wide least = known_.range(b).low;
  if (least <= 0) return quotient;
  const Interval dividend = overlap(known_.range(a), values_of(type));
  return bounded(quotient, hull(point(0), {dividend.low / least, dividend.high / least}));
}

Form Arithmetic::remainder(const Form& a, const Form& b, Type type) {
  const Interval divisor = overlap(known_.range(b), values_of(type));
  const Wide most = std::max<Wide>(std::max(magnitude(divisor.low), magnitude(divisor.high)) - 1, 0);
  if (type->is_signed() && !(is_natural(a) && is_natural(b))) {
    return bounded(result(Kind::Remainder, a, b, type), {-most, most});
  }
  if (a.is_constant() && b.is_constant() && b.constant() > 0) return a.constant() % b.constant();
  const Form whole = b.is_constant() ? floor(a, b, type) * b : Form::lost();
  const Form rest = result(Kind::Rest, a, b, type, [&](const Form& r, SymbolInfo& info) {
    info.definition = {b - 1 - r, a - r};
    if (!whole.is_lost()) info.definition.push_back(r + whole - a);
  });
  return bounded(rest, {0, std::min(most, known_.range(a).high)});
}

Form Arithmetic::shift(Op op, const Form& a, const Form& amount, Type type) {
  const Interval masked = {0, type->bits() - 1};
  Interval amounts = known_.range(amount);
  if (!masked.holds(amounts)) amounts = masked;
  const Wide least = power_of_two(static_cast<unsigned>(amounts.low));
  const Wide most = power_of_two(static_cast<unsigned>(amounts.high));
  if (least == most) return op == Op::Shl ? a * least : floor(a, least, type);

  const Interval value = known_.range(a);
  if (op == Op::Shl) {
    const Interval shifted = value * Interval{least, most};
    const Form form = result(Kind::Shl, a, amount, type);
    return values_of(type).holds(shifted) ? bounded(form, shifted) : form;
  }
  const Form form = result(Kind::Shr, a, amount, type, [&](const Form& r, SymbolInfo& info) {
    if (type->is_unsigned()) info.definition = {a - r};
  });
  return value.low >= 0 ? bounded(form, {value.low / most, value.high == kUnbounded ? kUnbounded : value.high / least})
                        : form;
}

Form Arithmetic::bitwise(Op op, const Form& a, const Form& b, Type type) {
  if (a.is_constant() && b.is_constant()) {
    if (op == Op::BitXor) return a.constant() ^ b.constant();
    return op == Op::BitAnd ? a.constant() & b.constant() : a.constant() | b.constant();
  }
  if (type->is(TypeKind::Bool)) {
    if (op == Op::BitXor) return unknown(type);
    const Wide settling = op == Op::BitOr ? 1 : 0;
    return known_.choice({0, 1}, {when(within(a, point(settling)), settling), when(within(a, point(1 - settling)), b)});
  }
  const auto natural_range = [&](const Form& form) {
    const Interval range = overlap(known_.range(form), values_of(type));
    return range.low >= 0 ? std::optional(range) : std::nullopt;
  };
  const auto left = natural_range(a);
  const auto right = natural_range(b);
  if (op == Op::BitAnd) {
    const Form masked = result(Kind::And, a, b, type, [&](const Form& r, SymbolInfo& info) {
      if (type->is_unsigned()) info.definition = {a - r, b - r};
    });
    if (!left && !right) return masked;
    return bounded(masked, {0, std::min(left.value_or(Interval{}).high, right.value_or(Interval{}).high)});
  }
  const Form mixed = result(op == Op::BitOr ? Kind::Or : Kind::Xor, a, b, type, [&](const Form& r, SymbolInfo& info) {
    if (type->is_unsigned()) info.definition = {a + b - r};
  });
  if (!left || !right) return mixed;
  return bounded(mixed, {op == Op::BitOr ? std::max(left->low, right->low) : 0,
                         power_of_two(bit_count(std::max(left->high, right->high))) - 1});
}

Form Arithmetic::extreme(bool is_max, const Form& a, const Form& b, Type type) {
  if (proves(known_, at_most(a, b))) return is_max ? b : a;
  if (proves(known_, at_most(b, a))) return is_max ? a : b;
  const Form chosen = result(is_max ? Kind::Max : Kind::Min, a, b, type, [&](const Form& m, SymbolInfo& info) {
    info.definition = is_max ? std::vector{m - a, m - b} : std::vector{a - m, b - m};
    // A loop's test takes the first bound that will do, and the limit that a value is clamped to gives the best.
    if (known_.is_steady(b) && !known_.is_steady(a)) std::ranges::reverse(info.definition);
    info.cases = {when({at_most(a, b)}, is_max ? b : a), when({at_most(b, a)}, is_max ? a : b)};
  });
  const Interval left = known_.range(a);
  const Interval right = known_.range(b);
  return bounded(chosen, is_max ? Interval{std::max(left.low, right.low), std::max(left.high, right.high)}
                                : Interval{std::min(left.low, right.low), std::min(left.high, right.high)});
}

Form Arithmetic::test(const Fact& fact) {
  const Fact opposite = below(fact.form, 0);
  if (proves(known_, fact)) return 1;
  if (proves(known_, opposite)) return 0;
  return known_.choice({0, 1}, {when({fact}, 1), when({opposite}, 0)});
}

Form Arithmetic::is_zero(const Form& form) {
  if (known_.is_plainly_nonzero(form)) return 0;
  if (is_natural(form)) return test(at_most(form, 0));
  if (proves(known_, at_most(form, 0))) return test(at_most(0, form));
  return known_.choice({0, 1}, {when(within(form, point(0)), 1), when({differs(form, 0)}, 0)});
}

Form Arithmetic::compare(Op op, const Form& a, const Form& b) {
  switch (op) {
    case Op::Eq: return is_zero(a - b);
    case Op::Ne: return 1 - is_zero(a - b);
    case Op::Lt: return test(below(a, b));
    case Op::Le: return test(at_most(a, b));
    case Op::Gt: return test(below(b, a));
    default: return test(at_most(b, a));
  }
}

Form Arithmetic::is_outside(const Form& form, Type type) {
  const Facts inside = within(form, values_of(type));
  if (proves(known_, inside)) return 0;
  return known_.choice({0, 1}, {when(inside, 0), when({}, 1)});
}

}  // namespace polyc::middle::ranges
