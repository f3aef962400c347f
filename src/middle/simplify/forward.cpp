// Statements are numbered in the order of the text. A temporary still equals its value at a use if nothing that the
// value depends on is written between the two, or in a loop that could run between them.
#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/model/record.h"
#include "middle/simplify/passes.h"
#include "middle/simplify/reduce.h"

namespace polyc::middle {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

using Position = std::uint32_t;

/// Both ends are included.
struct Range {
  Position first = 0;
  Position last = 0;
};

bool any_within(const std::vector<Position>& sorted, Range range) {
  const auto next = std::ranges::lower_bound(sorted, range.first);
  return next != sorted.end() && *next <= range.last;
}

struct Timeline {
  Timeline(const ir::Function& function, const ir::EffectAnalysis& analysis) : local_writes(function.locals.size()) {
    add(function.body, analysis);
  }

  void add(const ir::Block& block, const ir::EffectAnalysis& analysis) {
    for (const Stmt& stmt : block) {
      const auto position = static_cast<Position>(ends.size());
      ends.emplace_back();
      if (analysis.of_stmt(stmt).has(ir::Effect::Writes)) memory_writes.push_back(position);
      if (ir::stores(stmt)) {
        if (const auto owner = ir::owner_of(stmt.target())) local_writes[*owner].push_back(position);
      }
      for (const ir::Arm& arm : stmt.arms) add(arm.body, analysis);
      ends[position] = static_cast<Position>(ends.size() - 1);
    }
  }

  std::vector<Position> ends;  ///< For each statement, the last one inside it.
  std::vector<std::vector<Position>> local_writes;
  std::vector<Position> memory_writes;
};

struct Definition {
  Expr value;
  Position position = 0;
  std::size_t loop_depth = 0;
  Range outermost;          ///< The outermost loop around it, or else itself.
  bool is_in_scope = true;  ///< Its block is still open, so every path here has just passed it.
};

constexpr std::size_t kMaxForwardedNodes = 10;

bool has_op(const Expr& expr, Op op) {
  return expr.op == op || std::ranges::any_of(expr.operands, [&](const Expr& operand) { return has_op(operand, op); });
}

/// Whether `value` reads better `uses` times over than a name for it would.
bool is_cheap(const Expr& value, std::uint32_t uses, const ir::Function& function) {
  const auto has_name = [&](const Expr& expr) {
    return expr.op == Op::Constant || (expr.op == Op::Local && !function.locals[expr.local_id()].name.empty());
  };
  if (ir::has_call(value) || ir::node_count(value) > kMaxForwardedNodes) return false;
  if (value.is_place()) return uses == 1 || !has_op(value, Op::Index);
  switch (value.op) {
    case Op::Constant:
    case Op::Zeroed:
    case Op::Length:
    case Op::Tag:
    case Op::Unsize: return true;
    case Op::Ref: return uses == 1 || !has_op(value, Op::Subslice);
    // An index, once for its check and once for the access.
    case Op::Add:
    case Op::Sub:
    case Op::Cast: return value.type->is(TypeKind::Usize) && uses <= 2 && std::ranges::all_of(value.operands, has_name);
    default: return false;
  }
}

bool loads(const Expr& value) { return value.is_place() && ir::root_of(value).op == Op::Deref; }

class Forwarder {
 public:
  Forwarder(ir::Function& function, const ir::CallEffects& calls)
      : function_(function),
        analysis_(function, calls),
        timeline_(function, analysis_),
        definitions_(function.locals.size()) {}

  void visit(ir::Block& block) {
    std::vector<Definition*> defined;
    for (Stmt& stmt : block) {
      position_ = next_position_++;
      if (ir::is_loop(stmt)) loops_.push_back({position_, timeline_.ends[position_]});
      // A `For` is inside its own loop here, because it looks at its end on every round.
      for (std::size_t i = 0; i < stmt.operands.size(); ++i) {
        rewrite(stmt.operands[i], i == 0 && ir::stores(stmt));
      }
      if (analysis_.defines_temporary(stmt)) defined.push_back(define(stmt));
      for (ir::Arm& arm : stmt.arms) visit(arm.body);
      if (ir::is_loop(stmt)) loops_.pop_back();
    }
    for (Definition* definition : defined) definition->is_in_scope = false;
  }

  bool changed() const { return changed_; }

 private:
  Definition* define(const Stmt& stmt) {
    auto& definition = definitions_[stmt.target().local_id()];
    definition = std::make_unique<Definition>(Definition{
        .value = stmt.value(),
        .position = position_,
        .loop_depth = loops_.size(),
        .outermost = loops_.empty() ? Range{position_, position_} : loops_.front(),
    });
    return definition.get();
  }

  /// What may run after `definition` and before the operands of the current statement.
  Range since(const Definition& definition) const {
    if (definition.is_in_scope) {
      const bool is_deeper = loops_.size() > definition.loop_depth;
      return {definition.position, is_deeper ? loops_[definition.loop_depth].last : position_ - 1};
    }
    return {definition.outermost.first, loops_.empty() ? position_ - 1 : loops_.front().last};
  }

  /// `value` is the definition's, or a part of it.
  bool is_available(const Expr& value, const Definition& definition, std::uint32_t uses) const {
    if (!is_cheap(value, uses, function_) || (loads(value) && loops_.size() > definition.loop_depth)) return false;
    const Range between = since(definition);
    ir::EffectAnalysis::Inputs inputs;
    const bool reads = analysis_.of_value(value, &inputs).has(ir::Effect::Reads);
    if (reads && any_within(timeline_.memory_writes, between)) return false;
    return std::ranges::none_of(inputs,
                                [&](ir::LocalId id) { return any_within(timeline_.local_writes[id], between); });
  }

  const Definition* definition_of(const Expr& expr) const {
    return expr.op == Op::Local ? definitions_[expr.local_id()].get() : nullptr;
  }

  /// A field of a temporary that an `Aggregate` made is that operand.
  const Expr* known_value(const Expr& expr) {
    if (const Definition* whole = definition_of(expr)) {
      const std::uint32_t uses = analysis_.usage(expr.local_id()).reads;
      return is_available(whole->value, *whole, uses) ? &whole->value : nullptr;
    }
    const Definition* record = expr.op == Op::Field ? definition_of(expr.base()) : nullptr;
    if (record == nullptr || record->value.op != Op::Aggregate || record->value.case_number() != expr.case_number()) {
      return nullptr;
    }
    const Expr& field = record->value.operands[expr.field()];
    return is_available(field, *record, 1) ? &field : nullptr;
  }

  void rewrite(Expr& expr, bool needs_place) {
    for (std::size_t i = 0; i < expr.operands.size(); ++i) rewrite(expr.operands[i], i == 0 && ir::takes_place(expr));
    changed_ |= reduce(expr);

    const Definition* record = expr.op == Op::Tag ? definition_of(expr.operand()) : nullptr;
    if (record != nullptr && record->value.op == Op::Aggregate) {
      set(expr, ir::constant(expr.type, record->value.type->record->cases[record->value.case_number()].tag));
    } else if (expr.op == Op::Global && expr.type->is_scalar() && !needs_place) {
      set(expr, ir::constant(expr.type, expr.global->value.bits));
    } else if (const Expr* value = known_value(expr); value != nullptr && (value->is_place() || !needs_place)) {
      set(expr, *value);
    }
  }

  void set(Expr& expr, Expr value) {
    expr = std::move(value);
    changed_ = true;
  }

  const ir::Function& function_;
  ir::EffectAnalysis analysis_;
  Timeline timeline_;
  std::vector<std::unique_ptr<Definition>> definitions_;
  std::vector<Range> loops_;
  Position position_ = 0;
  Position next_position_ = 0;
  bool changed_ = false;
};

}  // namespace

bool forward_temporaries(ir::Function& function, const ir::CallEffects& calls) {
  Forwarder forwarder(function, calls);
  forwarder.visit(function.body);
  return forwarder.changed();
}

}  // namespace polyc::middle
