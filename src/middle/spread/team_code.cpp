#include "middle/spread/team_code.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/index_type.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/ir/usage.h"
#include "middle/analysis/flatten.h"
#include "middle/analysis/inliner.h"
#include "middle/simplify/passes.h"
#include "middle/spread/quiet_item.h"
#include "middle/spread/roles.h"

namespace polyc::middle::spread {
namespace {

using ir::Expr;
using ir::Intrinsic;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

/// In bytes, as in `team::Mailbox`.
constexpr std::uint64_t kLargestInMailbox = 16;

Expr bound_call(const ir::Function& callee, std::vector<Expr> first_arguments, Span span) {
  Expr call = {.op = Op::Call,
               .type = callee.result_type(),
               .operands = std::move(first_arguments),
               .span = span,
               .function = &callee};
  call.mark_bound();
  return call;
}

/// An operator that holds nothing isn't passed.
bool takes_operator(const ir::Function& join) { return join.param_count == 3; }

/// Takes what `item` does, and then what to put in place of each of the source's rows.
std::unique_ptr<ir::Function> item_on_copies(const ir::Function& item) {
  auto function = std::make_unique<ir::Function>(
      ir::Function{.source = item.source,
                   .name = "item on copies",
                   .span = item.span,
                   .locals = {item.locals.begin(), item.locals.begin() + item.param_count + 1}});
  Expr call = {.op = Op::Call, .type = item.result_type(), .function = &item};
  for (ir::LocalId id = 1; id <= item.param_count; ++id) call.operands.push_back(ir::local(*function, id));
  for (const Expr& row : rows_of(ir::deref(call.operands[0]))) {
    const Expr copy = ir::local(row.type, ir::add_local(*function, {"row", row.type}));
    function->body.push_back({.kind = StmtKind::Assign, .operands = {row, copy}});
  }
  function->param_count = static_cast<std::uint32_t>(function->locals.size() - 1);
  const StmtKind kind = ir::is_unit_like(call.type) ? StmtKind::Evaluate : StmtKind::Return;
  function->body.push_back({.kind = kind, .operands = {std::move(call)}});
  return function;
}

class TeamWriter {
 public:
  TeamWriter(const ir::Kernel& kernel, Types& types) : types_(types), alone_(functions_of(kernel.parallel_loops)) {
    for (const ir::ParallelLoop& loop : kernel.parallel_loops) loops_.emplace(loop.alone, loop);
    cell_ = flatten(*kernel.function, holders_of(*kernel.function, alone_), types, alone_);
    cell_.name += " together";
    has_unchecked_buffer_ = std::ranges::any_of(
        kernel.params, [](const ir::KernelParam& param) { return properties_of(param.kind).is_unchecked(); });
  }

  TeamCode write() {
    tidy_up(cell_, effects_, types_);
    set_effects_apart();
    do {
      roles_ = assign_roles(cell_, alone_, effects_);
    } while (copy_common_parameters());
    const auto first_added = static_cast<ir::LocalId>(cell_.locals.size());
    lanes_ = add_local("team", types_.simple(TypeKind::U32));
    const std::map<ir::LocalId, Expr> places = add_common();
    cell_.body = written(cell_.body, true);
    ir::for_each_expr_in(cell_.body, [&](Expr& expr) {
      if (expr.op == Op::Local && places.contains(expr.local_id())) expr = places.at(expr.local_id());
    });
    make_parameters(cell_, first_added, 2, cell_.param_count + 1);
    remove_unused_locals(cell_);
    for (const Type type : exchanged_) code_.exchanged_bytes += size_of(type);
    code_.functions.push_back(std::make_unique<ir::Function>(std::move(cell_)));
    return std::move(code_);
  }

 private:
  Expr add_local(const char* name, Type type) { return ir::local(type, ir::add_local(cell_, {name, type})); }

  void put_in_local(Expr& value, const Stmt& stmt, ir::Block& out) {
    const Expr local = add_local("", value.type);
    out.push_back(ir::stmt_like(stmt, StmtKind::Assign, ir::list_of(local, std::move(value))));
    value = local;
  }

  /// As `assign_roles` needs it. A counter gets a copy if it is borrowed, since the lanes might have to share that.
  void set_effects_apart() {
    // The lanes of a team may be out of step, and must still take the same copy of a loop.
    ir::for_each_expr_in(cell_.body, [](Expr& expr) {
      if (expr.is(Intrinsic::whole_warp)) ir::replace(expr, std::move(expr.operands[0]));
    });
    const std::vector<ir::LocalUsage> usage = ir::count_usage(cell_);
    ir::rewrite_stmts(cell_.body, [&](Stmt& stmt, ir::Block& out) {
      const Expr* call = whole_call(stmt);
      if (call != nullptr && alone_.contains(call->function)) {
        for (Expr& argument : stmt.value().operands) put_in_local(argument, stmt, out);
        if (stmt.kind == StmtKind::Assign) put_in_local(stmt.value(), stmt, out);
      } else if (!stmt.arms.empty() && !ir::info_of(stmt.kind).reports) {
        for (Expr& operand : stmt.operands) {
          if (ir::has_call(operand)) put_in_local(operand, stmt, out);
        }
      }
      if (stmt.kind == StmtKind::For && usage[stmt.counter().local_id()].is_borrowed) {
        const Expr counter = add_local("round", stmt.counter().type);
        const Stmt copy = ir::stmt_like(stmt, StmtKind::Assign, {std::exchange(stmt.counter(), counter), counter});
        stmt.body().insert(stmt.body().begin(), copy);
      }
      out.push_back(std::move(stmt));
    });
  }

  /// Each lane is given its own arguments, so the team shares a copy of one. Says whether it made any.
  bool copy_common_parameters() {
    const std::size_t count = cell_.locals.size();
    for (const ir::LocalId id : roles_.common) {
      if (ir::is_parameter(cell_, id)) copy_parameter(cell_, id);
    }
    return cell_.locals.size() != count;
  }

  /// Gives the place of each common local.
  std::map<ir::LocalId, Expr> add_common() {
    code_.common = std::make_unique<Record>(Record{.name = cell_.name + " Common", .cases = {{}}});
    std::map<ir::LocalId, std::size_t> fields;
    for (const ir::LocalId id : roles_.common) {
      const ir::Local& local = cell_.locals[id];
      if (ir::is_unit_like(local.type)) continue;
      fields[id] = code_.common->add_field(local.name.empty() ? "value" : local.name, local.type);
      code_.common->has_index |= ir::is_index(local.type);
    }
    const Expr common = ir::deref(add_local("common", types_.ref(types_.record(*code_.common), true)));
    std::map<ir::LocalId, Expr> places;
    for (const auto& [id, field] : fields) places[id] = ir::field(cell_.locals[id].type, common, field);
    code_.needs_one_block = !places.empty();
    return places;
  }

  /// Nothing follows a block that `is_last`, so the lanes needn't meet at its end.
  ir::Block written(const ir::Block& block, bool is_last) {
    ir::Block out;
    for (std::span<const Stmt> left = block; !left.empty();) {
      const Stmt& stmt = left.front();
      const Role role = roles_.of.at(&stmt);
      const auto joins_it = [&](const Stmt& next) { return roles_.of.at(&next) == Role::Once && !is_fill(next); };
      const std::size_t count = joins_it(stmt) ? std::ranges::find_if_not(left, joins_it) - left.begin() : 1;
      const std::span<const Stmt> taken = left.first(count);
      left = left.subspan(count);
      const bool ends_cell = left.empty() ? is_last : left.front().kind == StmtKind::Return;
      if (role == Role::Alike) {
        out.push_back(stmt);
      } else if (role == Role::Opens) {
        Stmt& opened = out.emplace_back(ir::head_of(stmt, stmt.operands));
        for (const ir::Arm& arm : stmt.arms) {
          opened.arms.push_back({arm.values, written(arm.body, ends_cell && !ir::is_loop(stmt))});
        }
      } else if (role == Role::Reads) {
        write_loop(stmt, role, out);
        if (stmt.kind == StmtKind::Evaluate && !ends_cell) meet(stmt, out);
      } else {
        write_seen(taken, role, ends_cell, out);
      }
    }
    return out;
  }

  /// The lanes meet before it, if some may still be reading what it changes, and after it, to see the changes.
  void write_seen(std::span<const Stmt> stmts, Role role, bool ends_cell, ir::Block& out) {
    const Stmt& first = stmts.front();
    if (std::ranges::any_of(stmts, [&](const Stmt& stmt) { return roles_.must_wait.contains(&stmt); }))
      meet(first, out);
    if (role == Role::Writes) {
      write_loop(first, role, out);
    } else {
      out.push_back(is_fill(first) ? shared_fill(first) : by_first_lane(stmts));
    }
    if (ends_cell) return;
    meet(stmts.back(), out);
    std::set<ir::LocalId> passed;
    for (const Stmt& stmt : stmts) passed.insert(roles_.passed_on[&stmt].begin(), roles_.passed_on[&stmt].end());
    for (const ir::LocalId id : passed) {
      const Expr local = ir::local(cell_, id);
      if (ir::is_unit_like(local.type)) continue;
      out.push_back(ir::stmt_like(stmts.back(), StmtKind::Assign,
                                  {local, ir::intrinsic(Intrinsic::of_first_lane, local.type, {lanes_, local})}));
      exchanged_.insert(local.type);
      code_.needs_one_block = true;
    }
  }

  void meet(const Stmt& beside, ir::Block& out) const {
    if (!out.empty() && out.back().kind == StmtKind::Evaluate && out.back().value().is(Intrinsic::meet_team)) return;
    out.push_back(evaluate(beside, Intrinsic::meet_team, {lanes_}));
  }

  Stmt evaluate(const Stmt& beside, Intrinsic which, std::vector<Expr> arguments) const {
    return ir::stmt_like(beside, StmtKind::Evaluate, {ir::intrinsic(which, cell_.result_type(), std::move(arguments))});
  }

  Stmt by_first_lane(std::span<const Stmt> stmts) {
    Stmt branch = ir::stmt_like(stmts.front(), StmtKind::If,
                                {ir::intrinsic(Intrinsic::is_first_lane, types_.boolean(), {lanes_})});
    branch.arms = {{.body = {stmts.begin(), stmts.end()}}, {}};
    ir::for_each_stmt(stmts, [&](const Stmt& stmt) {
      const bool faults = stmt.kind == StmtKind::Check || stmt.kind == StmtKind::Fault;
      if (faults || effects_.in_operands_of(stmt).has(ir::Effect::Faults)) code_.may_fault_apart = true;
    });
    return branch;
  }

  /// As in `let mut tile = [0.0; 256]`.
  bool is_fill(const Stmt& stmt) const {
    return stmt.kind == StmtKind::Assign && stmt.target().op == Op::Local && stmt.value().op == Op::Repeat &&
           roles_.common.contains(stmt.target().local_id()) && !ir::is_unit_like(stmt.target().type) &&
           stmt.value().operand().op == Op::Constant;
  }

  Stmt shared_fill(const Stmt& stmt) const {
    const Expr array = ir::make(Op::Ref, types_.ref(stmt.target().type, true), {stmt.target()});
    return evaluate(stmt, Intrinsic::fill_together, {lanes_, array, stmt.value().operand()});
  }

  /// Whether it must not be given values that the tree doesn't join, which may be any bits. An operator that holds
  /// something may index it without a check.
  bool is_partial(const ir::Function& join) const {
    const bool takes_any_bits = join.result_type()->is_float() || join.result_type()->is_integer();
    return !takes_any_bits || takes_operator(join) || effects_.of(join).has(ir::Effect::Faults) ||
           effects_.of(join).has(ir::Effect::MayNotEnd);
  }

  void write_loop(Stmt stmt, Role role, ir::Block& out) {
    const Expr& call = stmt.value();
    const ir::ParallelLoop& loop = loops_.at(call.function);
    const Span span = call.span.end != 0 ? call.span : stmt.span;
    const TileShape shape = shape_of(loop, has_unchecked_buffer_);
    const Expr source = source_of(loop, call.operands[0]);
    const bool pads = loop.join != nullptr && loop.gathers && role == Role::Reads;
    const std::vector<Expr> rows = rows_of(source);
    for (const ir::Function* part : {loop.item, loop.join}) {
      code_.may_fault_apart |= part != nullptr && effects_.of(*part).has(ir::Effect::Faults);
    }
    const auto borrow = [&](const ir::Function& callee, const Expr& place) {
      return ir::make(Op::Ref, callee.locals[1].type, {place});
    };

    std::vector<Expr> arguments = {ir::constant(lanes_.type, shape.length), ir::constant(lanes_.type, shape.runs)};
    if (loop.join != nullptr) {
      for (const bool is_so : {pads, is_partial(*loop.join)}) {
        arguments.push_back(ir::constant(types_.boolean(), is_so ? 1 : 0));
      }
    }
    arguments.push_back(lanes_);
    // No row is longer than an `Index` can count.
    arguments.push_back(ir::make(Op::Cast, rows.empty() ? types_.usize() : ir::index_type(types_), {call.operands[1]}));
    const ir::Function* item = loop.item;
    if (shape.copies_rows) item = code_.functions.emplace_back(item_on_copies(*item)).get();
    std::vector<Expr> bound = {borrow(*item, source)};
    ir::Block after;
    std::unique_ptr<ir::Function> quiet = pads && !is_partial(*loop.join) ? make_quiet(*item, types_) : nullptr;
    if (quiet != nullptr) {
      item = code_.functions.emplace_back(std::move(quiet)).get();
      bound.insert(bound.begin(), borrow(*item, fault_afterwards(stmt, *loop.item, source, out, after)));
    }
    arguments.push_back(bound_call(*item, std::move(bound), span));
    if (loop.join != nullptr) {
      arguments.push_back(bound_call(*loop.join,
                                     takes_operator(*loop.join)
                                         ? ir::list_of(borrow(*loop.join, operator_of(call.operands[0])))
                                         : std::vector<Expr>(),
                                     span));
      exchanged_.insert(loop.join->result_type());
      code_.needs_one_block |= size_of(loop.join->result_type()) > kLargestInMailbox;
    }
    if (shape.copies_rows) arguments.insert(arguments.end(), rows.begin(), rows.end());
    const Intrinsic which = loop.join != nullptr ? Intrinsic::join_together : Intrinsic::each_together;
    stmt.value() = ir::intrinsic(which, call.type, std::move(arguments));
    ++code_.loop_count;
    out.push_back(with_aligned_copy(std::move(stmt), chunked_slices_of(source)));
    ir::append(out, std::move(after));
  }

  /// Gives the local in which a quiet item notes its failure. A lane that has one runs the real `item`, which faults.
  Expr fault_afterwards(const Stmt& loop, const ir::Function& item, Expr source, ir::Block& before, ir::Block& after) {
    const Expr none = ir::constant(types_.usize(), ~std::uint64_t{0});
    Expr failed = none;
    put_in_local(failed, loop, before);
    cell_.locals[failed.local_id()].name = "failed";
    put_in_local(source, loop, before);
    Expr call = {.op = Op::Call, .type = item.result_type(), .span = loop.value().span, .function = &item};
    call.operands = {ir::make(Op::Ref, item.locals[1].type, {source}), failed, failed};
    const Expr has_failed = ir::make(Op::Ne, types_.boolean(), {failed, none});
    after.emplace_back(ir::stmt_like(loop, StmtKind::If, {has_failed})).arms = {
        {.body = {ir::stmt_like(loop, StmtKind::Evaluate, {call})}}, {}};
    meet(loop, after);
    return failed;
  }

  /// Adds a copy of `loop` for where all the `slices` start at a multiple of a vector.
  Stmt with_aligned_copy(Stmt loop, const std::vector<Expr>& slices) const {
    if (slices.empty()) return loop;
    Stmt branch = ir::stmt_like(loop, StmtKind::If);
    branch.arms.resize(2);
    for (const Expr& slice : slices) {
      const Expr test = ir::intrinsic(Intrinsic::starts_vector, types_.boolean(), {slice});
      branch.operands = {branch.operands.empty() ? test : ir::make(Op::And, test.type, {branch.condition(), test})};
      const Expr aligned = ir::intrinsic(Intrinsic::assume_starts_vector, slice.type, {slice});
      branch.then_body().push_back(ir::stmt_like(loop, StmtKind::Assign, {slice, aligned}));
    }
    for (ir::Arm& arm : branch.arms) arm.body.push_back(loop);
    return branch;
  }

  Types& types_;
  std::map<const ir::Function*, ir::ParallelLoop> loops_;
  Functions alone_;
  bool has_unchecked_buffer_ = false;
  ir::CallEffects effects_;
  ir::Function cell_;
  Roles roles_;
  Expr lanes_;
  std::set<Type> exchanged_;
  TeamCode code_;
};

}  // namespace

TeamCode write_team_code(const ir::Kernel& kernel, Types& types) { return TeamWriter(kernel, types).write(); }

}  // namespace polyc::middle::spread
