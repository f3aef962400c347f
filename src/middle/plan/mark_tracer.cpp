#include "middle/plan/mark_tracer.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "middle/analysis/inliner.h"
#include "middle/plan/callees.h"

namespace polyc::middle::plan {
namespace {

/// In statements. The user asked for this key, so it is worth more than one that the compiler thought of.
constexpr std::uint64_t kLongestMarkHelper = 2000;
/// In bytes.
constexpr std::uint64_t kLargestCopy = 256;
/// Of a loop and those inside it. A guess may have led the key into one that never ends.
constexpr float kMostKeyRounds = 4096;

ir::Expr real(float value, Types& types) {
  return ir::constant(types.simple(TypeKind::F32), std::bit_cast<std::uint32_t>(value));
}

/// It adds up shares of the limit. From an integer, nvcc would learn a count, and take minutes to unroll the loop.
void count_round(ir::Stmt& loop, const ir::Expr& spent, ir::Function& key, Types& types) {
  const ir::Expr next = ir::make(ir::Op::Add, spent.type, {spent, real(1 / kMostKeyRounds, types)});
  ir::Block head = list_of(stmt_like(loop, ir::StmtKind::Assign, {spent, next}));
  const ir::Expr is_over = ir::make(ir::Op::Gt, types.boolean(), {spent, real(1, types)});
  ir::Stmt test = stmt_like(loop, ir::StmtKind::If, {add_temporary(key, is_over, loop.span, head)});
  test.arms.resize(2);
  return_group(key, 0, loop.span, test.then_body());
  head.push_back(std::move(test));
  append(head, std::move(loop.body()));
  loop.body() = std::move(head);
}

/// Each nest of loops has its own count, which nvcc folds away where their bounds are constants.
void limit_rounds(ir::Block& block, ir::Function& key, Types& types) {
  for (ir::Stmt& stmt : std::exchange(block, {})) {
    if (!ir::is_loop(stmt)) {
      for (ir::Arm& arm : stmt.arms) limit_rounds(arm.body, key, types);
    } else {
      const ir::Expr spent = add_temporary(key, real(0, types), stmt.span, block);
      key.locals[spent.local_id()].name = "spent";
      ir::for_each_stmt(stmt.body(), [&](ir::Stmt& inner) {
        if (ir::is_loop(inner)) count_round(inner, spent, key, types);
      });
      count_round(stmt, spent, key, types);
    }
    block.push_back(std::move(stmt));
  }
}

}  // namespace

bool MarkFinder::leads_to_mark(const ir::Stmt& stmt) {
  if (is_mark(stmt)) return true;
  if (const ir::Expr* call = whole_call(stmt)) {
    if (const auto known = in_function_.find(call->function); known != in_function_.end()) return known->second;
    const bool has_mark = leads_to_mark(call->function->body);
    return in_function_[call->function] = has_mark;
  }
  return !ir::info_of(stmt.kind).reports &&
         std::ranges::any_of(stmt.arms, [&](const ir::Arm& arm) { return leads_to_mark(arm.body); });
}

bool MarkFinder::leads_to_mark(const ir::Block& block) {
  return std::ranges::any_of(block, [&](const ir::Stmt& stmt) { return leads_to_mark(stmt); });
}

bool MarkTracer::take(const ir::Stmt& stmt, CallContext& at, ir::Block& out) {
  if (marks_.is_mark(stmt)) {
    take_mark(stmt, out);
  } else if (stmt.kind == ir::StmtKind::Continue && heads_.contains(stmt.label)) {
    heads_[stmt.label].meet(std::exchange(paths_.now, {}));
    out.push_back(stmt);
  } else if (passes_own_element(stmt)) {
    pass_copy(stmt, at, out);
  } else {
    return false;
  }
  return true;
}

/// Whether `stmt` gives the kernel a small element of the cell's own, to write.
bool MarkTracer::passes_own_element(const ir::Stmt& stmt) const {
  if (stmt.kind != ir::StmtKind::Assign || stmt.value().op != ir::Op::Local) return false;
  const ir::LocalId id = stmt.value().local_id();
  if (id == 0 || id > function_.param_count) return false;
  const ir::KernelParam& param = inputs_.kernel.params[id - 1];
  const poly::ParamProperties& kind = properties_of(param.kind);
  return kind.is_per_cell() && kind.is_written() && size_of(param.element) <= kLargestCopy;
}

/// With a copy, the key can follow what the kernel writes there.
void MarkTracer::pass_copy(const ir::Stmt& stmt, const CallContext& at, ir::Block& out) {
  ir::Block copying;
  const ir::Expr copy = add_temporary(function_, ir::deref(stmt.value()), stmt.span, copying);
  copying.push_back(stmt_like(stmt, stmt.kind, {stmt.target(), ir::make(ir::Op::Ref, stmt.value().type, {copy})}));
  trace_block(copying, at, out);
}

bool MarkTracer::leads_to_group(const ir::Stmt& stmt, const CallContext& /*at*/) {
  const Callees::Summary& callee = inputs_.callees.of(*stmt.value().function);
  return marks_.leads_to_mark(stmt) || (callee.size <= kLongestMarkHelper && !callee.is_plain && has_spare_budget());
}

const ir::Arm* MarkTracer::arm_to_guess(const ir::Stmt& stmt, Obstacle /*why*/, const CallContext& /*at*/,
                                        ir::Block& /*out*/) {
  const auto arm = std::ranges::find_if(stmt.arms, [&](const auto& each) { return marks_.leads_to_mark(each.body); });
  return arm != stmt.arms.end() ? &*arm : nullptr;
}

void MarkTracer::trace_loop(const ir::Stmt& loop, const CallContext& at, ir::Block& out) {
  if (marks_.leads_to_mark(loop)) return trace_first_round(loop, at, out);
  const Path before = paths_.now;
  if (const std::optional<Obstacle> obstacle = trace_all_rounds(loop, at, out)) {
    paths_.now = before;
    guess(loop, *obstacle, at, out);
  }
}

/// A counted loop is taken to have one.
void MarkTracer::trace_first_round(const ir::Stmt& loop, const CallContext& at, ir::Block& out) {
  ++loops_entered_;
  trace_labelled(loop, out, [&](ir::Block& body) {
    if (loop.kind == ir::StmtKind::For) {
      trace_block(list_of(stmt_like(loop, ir::StmtKind::Assign, {loop.counter(), loop.start()})), at, body);
    }
    trace_block(loop.body(), at, body);
  });
  --loops_entered_;
  if (paths_.now.is_reached) values_.skip(loop, {Obstacle::Kind::Loop, loop.span});
}

/// Goes through the loop until what is known at its head stays the same. Fails if the key can't tell when it ends.
std::optional<Obstacle> MarkTracer::trace_all_rounds(const ir::Stmt& loop, const CallContext& at, ir::Block& out) {
  const bool is_counted = loop.kind == ir::StmtKind::For;
  if (is_counted) {
    for (const ir::Expr* bound : {&loop.start(), &loop.end()}) {
      if (auto obstacle = values_.obstacle_to(*bound)) return obstacle;
    }
    values_.know(loop.counter().local_id());
  }
  points_to_.learn_all({&loop, 1});
  while (has_spare_budget()) {
    const Path head = heads_[loop.label] = paths_.now;
    ir::Stmt kept = stmt_like(loop, loop.kind, loop.operands);
    const std::optional<Obstacle> doubt = paths_.enclose(loop.label, [&] {
      trace_block(loop.body(), at, kept.arms.emplace_back().body);
      heads_[loop.label].meet(std::exchange(paths_.now, is_counted ? head : Path()));
    });
    if (doubt) return doubt;
    const KnownValues& known = heads_[loop.label].known;
    if (known.is_assigned != head.known.is_assigned || known.spoiled != head.known.spoiled) {
      paths_.now = heads_[loop.label];
      continue;
    }
    kept.label = loop.label;
    kept.is_inclusive = loop.is_inclusive;
    kept.is_unrolled = loop.is_unrolled;
    out.push_back(std::move(kept));
    // Pruning may drop the loop.
    if (!paths_.now.is_reached) return_group(function_, 0, loop.span, out);
    return std::nullopt;
  }
  return Obstacle{Obstacle::Kind::Size, loop.span};
}

void make_harmless(ir::Function& key, Types& types) {
  guard_accesses(key, types);
  limit_rounds(key.body, key, types);
}

}  // namespace polyc::middle::plan
