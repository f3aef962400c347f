// It goes through each body once, and takes every branch. A variable stands for the greatest value that it was given.
#include "middle/spread/counts.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/ir/calls.h"
#include "base/ir/queries.h"
#include "base/ir/usage.h"
#include "base/model/value.h"
#include "base/support/saturating.h"
#include "middle/spread/loops.h"

namespace polyc::middle::spread {
namespace {

using ir::Expr;
using ir::Op;

/// In statements.
constexpr std::size_t kMostGuessedStmts = 200'000;
/// In expressions: a function that leads to no loop, and may yet work out a length.
constexpr std::size_t kLongestHelper = 2000;

/// An integer, a slice by its length, or a struct by its fields. A reference is what it points to.
struct Guess {
  Count count = {};
  std::vector<Guess> fields = {};

  void raise_to(const Guess& other) {
    count.raise_to(other.count);
    fields.resize(std::max(fields.size(), other.fields.size()));
    for (std::size_t i = 0; i < other.fields.size(); ++i) fields[i].raise_to(other.fields[i]);
  }
};

Guess unknown() { return {{.is_unknown = true}}; }

Count divided(Count count, std::uint64_t divisor) {
  count.fixed /= divisor;
  for (auto& term : count.divisors) term.second = saturating_product(term.second, divisor);
  return count;
}

Count roughly(Count count) {
  count.is_rough = true;
  return count;
}

/// To add or take away a constant changes little.
Count sum_of(const Count& left, const Count& right) {
  if (left.is_fixed() && right.is_fixed()) return {saturating_sum(left.fixed, right.fixed)};
  return right.is_fixed() ? roughly(left) : left.is_fixed() ? roughly(right) : unknown().count;
}

Count difference_of(const Count& left, const Count& right) {
  if (left.is_fixed() && right.is_fixed()) return {left.fixed - std::min(left.fixed, right.fixed)};
  return right.is_fixed() ? roughly(left) : unknown().count;
}

/// Of two lengths, either will do.
Count lesser_of(const Count& left, const Count& right) {
  if (left.is_fixed() && right.is_fixed()) return {std::min(left.fixed, right.fixed)};
  if (left.is_unknown || right.is_unknown) return unknown().count;
  if (left.is_fixed() || right.is_fixed()) return left.is_fixed() ? left : right;
  return right.is_rough ? roughly(left) : left;
}

class Guesser {
 public:
  Guesser(const ir::Function& kernel, std::span<const ir::ParallelLoop> loops) {
    for (const ir::ParallelLoop& loop : loops) items_.emplace(loop.alone, loop.items);
    holders_ = holders_of(kernel, functions_of(loops));
  }

  Guess call(const ir::Function& function, std::vector<Guess> arguments) {
    if (const auto loop = items_.find(&function); loop != items_.end()) {
      Count further = arguments[1].count;
      further.is_rough |= further.fixed != 0;
      further.fixed -= further.fixed != 0 ? 1 : 0;
      longest.raise_to(divided(std::move(further), loop->second));
    }
    const bool is_holder = holders_.contains(&function);
    if (!is_holder && (is_parallel_loop(function) || !ir::fits_inlined(function, kLongestHelper))) return unknown();
    if (steps_ > kMostGuessedStmts) {
      longest.is_unknown |= is_holder;
      return unknown();
    }
    Frame frame = {std::move(arguments), ir::count_usage(function)};
    frame.locals.insert(frame.locals.begin(), Guess());
    frame.locals.resize(function.locals.size());
    walk(function.body, frame, false);
    return std::move(frame.locals[0]);
  }

  Count longest;

 private:
  struct Frame {
    std::vector<Guess> locals;
    std::vector<ir::LocalUsage> usage;
  };

  void walk(const ir::Block& block, Frame& frame, bool is_in_loop) {
    for (const ir::Stmt& stmt : block) {
      ++steps_;
      if (ir::info_of(stmt.kind).reports) continue;
      if (stmt.kind == ir::StmtKind::Evaluate) value(stmt.value(), frame);
      if (ir::stores(stmt)) store(stmt, value(stmt.operands.back(), frame), frame, is_in_loop);
      for (const ir::Arm& arm : stmt.arms) walk(arm.body, frame, is_in_loop || ir::is_loop(stmt));
    }
  }

  static void store(const ir::Stmt& stmt, const Guess& given, Frame& frame, bool is_in_loop) {
    const auto owner = ir::owner_of(stmt.target());
    if (!owner) return;
    Guess& guess = frame.locals[*owner];
    // A length only shrinks, but an integer may grow with each round.
    const bool may_grow = is_in_loop && stmt.target().type->is_integer() && frame.usage[*owner].writes > 1;
    guess.raise_to(stmt.target().op != Op::Local || may_grow ? unknown() : given);
    if (stmt.target().type->is_integer() && frame.usage[*owner].is_aliased) guess.count.is_unknown = true;
  }

  Guess value(const Expr& expr, Frame& frame) {
    std::vector<Guess> operands;
    for (const Expr& operand : expr.operands) operands.push_back(value(operand, frame));
    if (expr.op == Op::Call) return call(*expr.function, std::move(operands));
    if (expr.type->is(TypeKind::Array)) return {{expr.type->length()->number}};
    switch (expr.op) {
      case Op::Local: return frame.locals[expr.local_id()];
      case Op::Constant:
        if (!expr.type->is_integer()) return unknown();
        return {{expr.type->is_signed() && extend(expr.bits(), expr.type) < 0 ? 0 : expr.bits()}};
      case Op::Unsize: return {{expr.operand().type->pointee()->length()->number}};
      case Op::Deref:
      case Op::Ref:
      case Op::Length:
      case Op::Cast: return std::move(operands[0]);
      case Op::Aggregate: return {.fields = std::move(operands)};
      case Op::Field:
        if (operands[0].count.is_unknown) return unknown();
        return expr.field() < operands[0].fields.size() ? std::move(operands[0].fields[expr.field()]) : Guess();
      case Op::Subslice: return {difference_of(operands[2].count, operands[1].count)};
      default: return operands.size() == 2 ? Guess{arithmetic(expr, operands[0].count, operands[1].count)} : unknown();
    }
  }

  static Count arithmetic(const Expr& expr, Count left, const Count& right) {
    if (expr.op == Op::Add) return sum_of(left, right);
    if (expr.op == Op::Sub) return difference_of(left, right);
    if (expr.op == Op::Mul && left.is_fixed() && right.is_fixed()) return {saturating_product(left.fixed, right.fixed)};
    if (expr.op == Op::Div && right.is_fixed() && right.fixed != 0) return divided(std::move(left), right.fixed);
    if (expr.is(ir::Intrinsic::min)) return lesser_of(left, right);
    if (!expr.is(ir::Intrinsic::max)) return unknown().count;
    left.raise_to(right);
    return left;
  }

  std::map<const ir::Function*, std::uint32_t> items_;
  Functions holders_;
  std::size_t steps_ = 0;
};

}  // namespace

void Count::raise_to(const Count& other) {
  fixed = std::max(fixed, other.fixed);
  is_unknown |= other.is_unknown;
  is_rough |= other.is_rough;
  for (const auto& [param, divisor] : other.divisors) {
    std::uint64_t& own = divisors.emplace(param, divisor).first->second;
    own = std::min(own, divisor);
  }
}

Count guess_further_lanes(const ir::Kernel& kernel, std::span<const ir::ParallelLoop> loops) {
  std::vector<Guess> arguments;
  for (const ir::KernelParam& param : kernel.params) {
    const std::size_t index = arguments.size();
    const Type type = kernel.function->locals[index + 1].type;
    const bool is_known = type->is_slice_ref() || (param.kind == ParamKind::Value && type->is_integer());
    arguments.push_back(is_known ? Guess{{.divisors = {{index, 1}}, .is_rough = !type->is_slice_ref()}} : unknown());
  }
  Guesser guesser(*kernel.function, loops);
  guesser.call(*kernel.function, std::move(arguments));
  return guesser.longest;
}

}  // namespace polyc::middle::spread
