// A GPU keeps an array in registers only if every index into it is a constant once loops are unrolled. Merging turns a
// constant that differs by variant into a variable, which would send such arrays to local memory.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/ir/usage.h"
#include "middle/analysis/variant_sets.h"
#include "middle/ranges/steps.h"

namespace polyc::middle::ranges {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

constexpr std::uint64_t kMaxPaddedRounds = 32;
constexpr std::size_t kMaxIndexNodes = 16;

bool indexes_array(const Expr& expr) { return expr.op == Op::Index && expr.base().type->is(TypeKind::Array); }

class IndexFixer {
 public:
  IndexFixer(ir::Function& function, Types& types)
      : function_(function),
        types_(types),
        sets_(function),
        usage_(ir::count_usage(function)),
        settings_(usage_.size()),
        assignments_(usage_.size()) {}

  bool run() {
    visit(function_.body, sets_.all(), [&](Stmt& stmt, const VariantSet& running) {
      if (stmt.kind == StmtKind::Assign && stmt.target().op == Op::Local && stmt.target().type->is_integer()) {
        ++assignments_[stmt.target().local_id()];
        add_setting(stmt.target().local_id(), stmt.value(), running);
      }
    });
    visit(function_.body, sets_.all(), [&](Stmt& stmt, const VariantSet& running) {
      if (stmt.kind == StmtKind::For) pad(stmt);
      for (Expr& operand : stmt.operands) fix_all(operand, running);
    });
    return changed_;
  }

 private:
  struct Setting {
    VariantSet variants;
    Expr value;
  };

  template <typename Visit>
  void visit(ir::Block& block, const VariantSet& running, const Visit& act) {
    for (Stmt& stmt : block) {
      act(stmt, running);
      const std::vector<VariantSet> entering = sets_.entering(stmt);
      for (std::size_t i = 0; i < entering.size(); ++i) visit(stmt.arms[i].body, entering[i] & running, act);
    }
  }

  /// The variants that may evaluate operand `i` of `expr`.
  VariantSet evaluating(const Expr& expr, std::size_t i, const VariantSet& running) const {
    return expr.op == Op::Select && i != 0 ? running & sets_.where(expr.condition(), i == 1) : running;
  }

  void add_setting(std::uint64_t local, const Expr& value, const VariantSet& running) {
    if (value.op != Op::Select) return settings_[local].push_back({running, value});
    for (const std::size_t i : {1U, 2U}) add_setting(local, value.operands[i], evaluating(value, i, running));
  }

  /// All that is ever given to a local, or nothing if that isn't known.
  const std::vector<Setting>* settings_of(const Expr& expr) const {
    if (expr.op != Op::Local || ir::is_parameter(function_, expr.local_id())) return nullptr;
    const std::vector<Setting>& settings = settings_[expr.local_id()];
    const ir::LocalUsage& usage = usage_[expr.local_id()];
    return !settings.empty() && assignments_[expr.local_id()] == usage.writes && !usage.is_aliased ? &settings
                                                                                                   : nullptr;
  }

  /// The largest value of a local that is given several constants, and nothing else.
  std::optional<std::uint64_t> largest_constant(const Expr& expr) const {
    const std::vector<Setting>* settings = settings_of(expr);
    if (settings == nullptr || settings->size() < 2) return std::nullopt;
    std::uint64_t largest = 0;
    for (const Setting& setting : *settings) {
      if (setting.value.op != Op::Constant) return std::nullopt;
      largest = std::max(largest, setting.value.bits());
    }
    return largest;
  }

  /// The local that `expr` is a copy of, unless it is zero, as the count of an empty range is.
  Expr original_of(const Expr& expr, std::size_t room = kMaxIndexNodes) const {
    const std::vector<Setting>* settings = settings_of(expr);
    if (settings == nullptr || room == 0 || settings->front().value.op != Op::Local) return expr;
    const auto is_zero = [](const Setting& other) { return other.value.op == Op::Constant && other.value.bits() == 0; };
    return std::all_of(settings->begin() + 1, settings->end(), is_zero) ? original_of(settings->front().value, room - 1)
                                                                        : expr;
  }

  const Expr* constant_in(const Expr& local, const VariantSet& running) const {
    if (!largest_constant(local)) return nullptr;
    const Expr* found = nullptr;
    for (const Setting& setting : settings_[local.local_id()]) {
      if ((setting.variants & running).none()) continue;
      if (found != nullptr && found->bits() != setting.value.bits()) return nullptr;
      found = &setting.value;
    }
    return found;
  }

  /// Whether `expr` gives the same value wherever all its locals have been set: each is set in one place.
  bool is_repeatable(const Expr& expr, const VariantSet& running) const {
    if (expr.op == Op::Local) {
      const bool is_parameter = ir::is_parameter(function_, expr.local_id());
      const ir::LocalUsage& usage = usage_[expr.local_id()];
      return (usage.writes == (is_parameter ? 0 : 1) && !usage.is_aliased) || constant_in(expr, running) != nullptr;
    }
    const bool is_arithmetic = expr.op == Op::Constant || expr.op == Op::Cast || ir::is_binary_arithmetic(expr.op);
    return is_arithmetic && expr.type->is_integer() &&
           std::ranges::all_of(expr.operands, [&](const Expr& operand) { return is_repeatable(operand, running); });
  }

  /// Writes out the locals in `expr` that lead to a variant's constant, and says whether there were any.
  bool expand(Expr& expr, const VariantSet& running, std::size_t& room) const {
    if (room == 0) return false;
    --room;
    if (const Expr* constant = constant_in(expr, running)) {
      expr = *constant;
      return true;
    }
    if (const auto* settings = settings_of(expr); settings != nullptr && settings->size() == 1) {
      Expr value = settings->front().value;
      if (!is_repeatable(value, running) || !expand(value, running, room)) return false;
      expr = std::move(value);
      return true;
    }
    bool has_constant = false;
    for (Expr& operand : expr.operands) has_constant |= expand(operand, running, room);
    return has_constant;
  }

  void fix_all(Expr& expr, const VariantSet& running) {
    for (std::size_t i = 0; i < expr.operands.size(); ++i) fix_all(expr.operands[i], evaluating(expr, i, running));
    if (!indexes_array(expr) || !is_repeatable(expr.index(), running)) return;
    std::size_t room = kMaxIndexNodes;
    changed_ |= expand(expr.index(), running, room);
  }

  /// A loop over arrays of several lengths counts to the longest, and each variant leaves it at its own end.
  void pad(Stmt& loop) {
    const Expr& counter = loop.counter();
    Expr& end = loop.end();
    const auto rounds = largest_constant(original_of(end));
    if (loop.is_inclusive || !rounds || *rounds > kMaxPaddedRounds) return;
    bool is_index = false;
    ir::for_each_expr_in(loop.body(), [&](const Expr& expr) {
      is_index |= indexes_array(expr) && ir::are_alike(original_of(expr.index()), counter);
    });
    if (!is_index) return;

    Stmt leave = stmt_like(loop, StmtKind::Break);
    leave.label = loop.label;
    Stmt guard = stmt_like(loop, StmtKind::If, {ir::make(Op::Ge, types_.boolean(), {counter, end})});
    guard.arms = {{.body = {leave}}, {}};
    loop.body().insert(loop.body().begin(), std::move(guard));
    end = ir::constant(end.type, *rounds);
    changed_ = true;
  }

  ir::Function& function_;
  Types& types_;
  VariantSets sets_;
  std::vector<ir::LocalUsage> usage_;
  std::vector<std::vector<Setting>> settings_;  ///< By local, for integers.
  std::vector<std::uint32_t> assignments_;
  bool changed_ = false;
};

}  // namespace

bool restore_constant_indices(ir::Function& function, Types& types) {
  return function.variants.size() > 1 && ir::takes_variant(function) && IndexFixer(function, types).run();
}

}  // namespace polyc::middle::ranges
