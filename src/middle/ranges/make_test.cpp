// Writes conditions on forms as 64-bit comparisons. Where a side could overflow, its operands are first tested for
// being small, which they nearly always are.
#include <algorithm>
#include <map>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/rewrite.h"
#include "base/model/value.h"
#include "middle/ranges/steps.h"

namespace polyc::middle::ranges {
namespace {

using ir::Expr;
using ir::Op;

constexpr std::size_t kMaxConditions = 12;
constexpr unsigned kSafeBits = 62;

/// Of those that differ only in their constant, the strongest stands for all.
std::vector<Form> strongest(const std::vector<Form>& forms) {
  std::vector<Form> kept;
  for (const Form& form : forms) {
    const auto twin = std::ranges::find_if(kept, [&](const Form& other) { return (form - other).is_constant(); });
    if (twin == kept.end()) {
      kept.push_back(form);
    } else if (form.constant() < twin->constant()) {
      *twin = form;
    }
  }
  return kept;
}

class TestWriter {
 public:
  TestWriter(const LoopConditions& conditions, Types& types) : conditions_(conditions), types_(types) {}

  /// As `small <= large`, where neither has a negative term.
  bool add(const Form& form) {
    const bool is_strict =
        form.constant() < 0 && std::ranges::any_of(form.terms(), [](const Term& term) { return term.scale < 0; });
    const Wide constant = form.constant() + (is_strict ? 1 : 0);
    Form large = std::max<Wide>(constant, 0);
    for (const Term& term : form.terms()) large = term.scale > 0 ? large + Form::of(term) : large;
    const Form small = large - form - (is_strict ? 1 : 0);
    const Type type = type_for(small, large);
    if (!keep_from_wrapping(small, type) || !keep_from_wrapping(large, type)) return false;
    comparisons_.push_back(compare(is_strict ? Op::Lt : Op::Le, write(small, type), write(large, type)));
    return true;
  }

  Expr test() {
    std::vector<Expr> parts;
    for (const auto& [symbol, most] : limits_) {
      const auto& [name, range] = conditions_.names.at(symbol);
      if (range.low < -most) parts.push_back(compare(Op::Ge, name, literal(-most, name.type)));
      if (range.high > most) parts.push_back(compare(Op::Le, name, literal(most, name.type)));
    }
    parts.insert(parts.end(), comparisons_.begin(), comparisons_.end());
    Expr all = std::move(parts[0]);
    for (std::size_t i = 1; i < parts.size(); ++i) all = compare(Op::And, std::move(all), std::move(parts[i]));
    return all;
  }

 private:
  Expr compare(Op op, Expr left, Expr right) const {
    return ir::make(op, types_.boolean(), list_of(std::move(left), std::move(right)));
  }

  static Expr literal(Wide number, Type type) {
    return ir::constant(type, truncate(static_cast<std::uint64_t>(number), type));
  }

  Interval range_of(const Form& form) const {
    Interval sum = point(form.constant());
    for (const Term& term : form.terms()) {
      Interval product = point(term.scale);
      for (const Symbol factor : term.product) {
        if (factor != 0) product = product * conditions_.names.at(factor).second;
      }
      sum = sum + product;
    }
    return sum;
  }

  /// The operands' own type if that will do.
  Type type_for(const Form& small, const Form& large) const {
    std::vector<Type> used;
    for (const Form* side : {&small, &large}) {
      for (const Term& term : side->terms()) {
        for (const Symbol factor : term.product) {
          if (factor != 0) used.push_back(conditions_.names.at(factor).first.type);
        }
      }
    }
    const bool is_uniform = std::ranges::count(used, used[0]) == std::ssize(used);
    if (is_uniform && values_of(used[0]).holds(hull(range_of(small), range_of(large)))) return used[0];
    return std::ranges::any_of(used, &TypeNode::is_signed) ? types_.simple(TypeKind::I64) : types_.usize();
  }

  bool keep_from_wrapping(const Form& side, Type type) {
    if (values_of(type).holds(range_of(side))) return true;
    if (bit_count(side.constant()) > kSafeBits) return false;
    for (const Term& term : side.terms()) {
      const unsigned taken = bit_count(Wide{term.scale} * std::ssize(side.terms()) - 1);
      if (taken > kSafeBits / 2) return false;
      const auto degree =
          static_cast<unsigned>(std::ranges::count_if(term.product, [](Symbol one) { return one != 0; }));
      const Wide most = power_of_two((kSafeBits - taken) / degree) - 1;
      for (unsigned i = 0; i < degree; ++i) {
        Wide& limit = limits_.try_emplace(term.product[i], most).first->second;
        limit = std::min(limit, most);
      }
    }
    return true;
  }

  Expr write(const Form& side, Type type) const {
    const auto join = [&](Op op, std::optional<Expr>& whole, Expr part) {
      whole = whole ? ir::make(op, type, list_of(std::move(*whole), std::move(part))) : std::move(part);
    };
    std::optional<Expr> sum;
    for (const Term& term : side.terms()) {
      std::optional<Expr> product;
      for (const Symbol factor : term.product) {
        if (factor == 0) continue;
        const Expr& name = conditions_.names.at(factor).first;
        join(Op::Mul, product, name.type == type ? name : ir::make(Op::Cast, type, {name}));
      }
      if (term.scale != 1) join(Op::Mul, product, literal(term.scale, type));
      join(Op::Add, sum, std::move(*product));
    }
    if (!sum || side.constant() != 0) join(Op::Add, sum, literal(side.constant(), type));
    return std::move(*sum);
  }

  const LoopConditions& conditions_;
  Types& types_;
  std::map<Symbol, Wide> limits_;  ///< On magnitudes.
  std::vector<Expr> comparisons_;
};

}  // namespace

std::optional<Expr> make_test(const LoopConditions& conditions, Types& types) {
  const std::vector<Form> forms = strongest(conditions.forms);
  if (forms.empty() || forms.size() > kMaxConditions) return std::nullopt;
  TestWriter writer(conditions, types);
  if (!std::ranges::all_of(forms, [&](const Form& form) { return writer.add(form); })) return std::nullopt;
  return writer.test();
}

}  // namespace polyc::middle::ranges
